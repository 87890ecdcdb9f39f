package ockham_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/table"
)

func TestTheLibraryForecastsAsTheCommandDoes(t *testing.T) {
	const path = "examples/data/airline.csv"
	data, _, _, err := must(table.ReadFile(t.Context(), path, table.Options{})).Series(table.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	options := ockham.Options{Budget: 20}
	f := must(must(ockham.FitSeries(t.Context(), ockham.Model{}, data, options)).Forecast(t.Context(), 2, ockham.PredictOptions{}))
	if printed := command(t, "forecast", path, "--horizon=2", "--budget=20"); !strings.Contains(printed, fmt.Sprint("1961-02,", f.Mean[1], ",")) {
		t.Errorf("the library forecasts %v, and the command\n%s", f.Mean, printed)
	}
	if want := time.Date(1961, 2, 1, 0, 0, 0, 0, time.UTC); len(f.Dates) != 2 || !f.Dates[1].Equal(want) {
		t.Errorf("the dates are %v, want them to end on %v", f.Dates, want)
	}
	v := must(ockham.Backtest(t.Context(), ockham.Model{}, data, ockham.Origins{Count: 2}, options))
	if printed := command(t, "cv", path, "--backtest", "--folds=2", "--budget=20", "--json"); !strings.Contains(printed, fmt.Sprint(v.RMSE)) || v.RMSE > v.Baseline.RMSE {
		t.Errorf("the library's RMSE is %v, and the command says\n%s", v.RMSE, printed)
	}
}

func TestNamedColumnsAlignThemselves(t *testing.T) {
	read := func(text string) ockham.Data {
		data, _, err := must(table.Read(t.Context(), strings.NewReader(text), "rows", table.Options{})).Data(table.Selection{Target: "y"})
		return must(data, err)
	}
	p := fitted(t, ockham.Model{}, read("site,x,y\na,1.5,1\na,2.5,1.2\na,0.5,0.9\nb,1.5,5\nb,2.5,5.3\nb,0.5,4.8\nc,1.5,9\nc,2.5,9.1\nc,0.5,8.8\n"))
	other := read("X,site,y\n1.5,c,9\n2.5,b,5.3\n0.5,c,8.8\n1.5,b,5\n")
	near(t, "mean", must(p.PredictData(t.Context(), other, ockham.PredictOptions{})).Mean, predicted(t, p, mat.NewDense(4, 2, []float64{2, 1.5, 1, 2.5, 2, 0.5, 1, 1.5})).Mean, 0)
	picture := func(test ockham.Data) string {
		var svg strings.Builder
		return must(&svg, must(figure.New(t.Context(), p, figure.Options{Kind: figure.Predicted, Test: &test})).Write(&svg, figure.SVG)).String()
	}
	if picture(other) != picture(must(p.Align(other))) {
		t.Error("test rows are drawn otherwise once aligned")
	}
}
