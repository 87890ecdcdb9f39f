package figure

import (
	"bytes"
	"html"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// series has 60 values of about the given size, so many months and hours apart.
func series(months, hours int, size float64) ockham.Data {
	steps := frame.All(60)
	return dataset.Series(
		apply(steps, func(i int) time.Time { return time.Date(1960, time.Month(1+i*months), 1, i*hours, 0, 0, 0, time.UTC) }),
		apply(steps, func(i int) float64 { return size * (3 + math.Sin(float64(i)/9) + 0.2*math.Sin(float64(i*i))) }))
}

func numbered(name string) ockham.Data {
	return ockham.Data{X: mat.NewVecDense(60, indices(60)), Y: series(1, 0, 1).Y, Inputs: named(name)}
}

func TestAForecastHasAQuarterOfThePicture(t *testing.T) {
	upright := regexp.MustCompile(`<path d="M([\d.]+),[\d.]+L([\d.]+),[\d.]+"[^>]*dasharray`)
	for _, data := range []ockham.Data{series(12, 0, 1e12), series(1, 0, 1e8), series(0, 24, 1), series(0, 1, 1e-7), numbered("t")} {
		p := fit(t, ockham.Model{}, data, 0)
		for _, horizon := range []int{1, 7, 29, 30, 100} {
			f := must(New(t.Context(), p, Options{Horizon: horizon}))
			var svg bytes.Buffer
			if err := f.Write(&svg, SVG); err != nil {
				t.Fatal(err)
			}
			// The axis ends 26 points from the edge, and its last 3% are empty.
			start := must(strconv.ParseFloat(upright.FindStringSubmatch(svg.String())[1], 64))
			if share := (640 - 26 - 0.03*600 - start) / 640; share < 0.25 {
				t.Errorf("%d steps have %.2f of the width", horizon, share)
			}
			// At 29 steps the one row that is left out is not worth a strip.
			if dots := layers[chart.Dots](f); len(dots[0].Y) != min(60, 2*horizon+1) || horizon != 29 && !slices.Equal(dots[len(dots)-1].Y, data.Y) {
				t.Errorf("%d steps are drawn with the rows %v", horizon, dots)
			}
		}
	}
}

func TestAForecastIsOnePanelInAGivenRangeOrAGrid(t *testing.T) {
	p := fit(t, ockham.Model{}, numbered("t"), 0)
	if bands := layers[chart.Band](must(New(t.Context(), p, Options{Horizon: 3, From: []float64{10}}))); len(bands) != 1 || bands[0].X[0] != 10 {
		t.Errorf("from 10, the bands are %v", bands)
	}
	f := must(New(t.Context(), p, Options{Horizon: 3, Title: "Mine"}))
	if rows := must(Grid("", 2, f, f)).chart.Rows; len(rows) != 1 || rows[0][1].Title != "Mine" {
		t.Errorf("the grid is %v", rows)
	}
}

func TestAHorizonIsToldAsALengthOfTime(t *testing.T) {
	for _, c := range []struct {
		data  ockham.Data
		wants map[int]string
	}{
		{series(12, 0, 1), map[int]string{1: "1 year", 5: "5 years"}},
		{series(3, 0, 1), map[int]string{2: "6 months", 8: "2 years"}},
		{series(1, 0, 1), map[int]string{1: "1 month", 18: "18 months", 24: "2 years"}},
		{series(0, 7*24, 1), map[int]string{8: "8 weeks", 13: "13 weeks", 52: "52 weeks"}},
		{series(0, 24, 1), map[int]string{30: "30 days", 56: "8 weeks", 1461: "1,461 days"}},
		{series(0, 1, 1), map[int]string{36: "36 hours", 48: "2 days", 168: "1 week"}},
		{numbered("Year"), map[int]string{3: "3 years"}},
		{numbered("t"), map[int]string{1: "1 step", 12: "12 steps"}},
	} {
		p := fit(t, ockham.Model{}, c.data, 0)
		for horizon, want := range c.wants {
			if title := must(New(t.Context(), p, Options{Horizon: horizon})).chart.Title; !strings.HasSuffix(title, "forecast "+want+" ahead") {
				t.Errorf("%d steps are %q, want %s", horizon, title, want)
			}
		}
	}
}

// forecastTable returns the cells of a report's forecast, with its head.
func forecastTable(report string) (rows [][]string) {
	_, text, _ := strings.Cut(report, "<h2>The forecast</h2>")
	text, _, _ = strings.Cut(text, "</table>")
	cell := regexp.MustCompile(`<t[dh][^>]*>([^<]*)</t[dh]>`)
	for _, row := range strings.Split(text, "<tr>")[1:] {
		rows = append(rows, apply(cell.FindAllStringSubmatch(row, -1), func(match []string) string { return html.UnescapeString(match[1]) }))
	}
	return rows
}

func TestAReportTabulatesTheForecast(t *testing.T) {
	for _, size := range []float64{1e-7, 1, 1e9} {
		data := series(1, 0, size)
		data.Target, data.Inputs[0].Name = markup, markup+"\u202e"
		p := fit(t, ockham.Model{Transform: ockham.TransformLog}, data, 0)
		report, want := page(t, p, Options{Level: 0.8}), must(p.Forecast(t.Context(), 12, ockham.PredictOptions{Level: 0.8}))
		rows := forecastTable(report)
		if len(rows) != 13 || !slices.Equal(rows[0], []string{markup, "Mean", "Median", "Lower", "Upper"}) || strings.Contains(report, "<b>") {
			t.Fatalf("the table is %q", rows)
		}
		for i, row := range rows[1:] {
			for k, column := range [][]float64{want.Mean, want.Median, want.Lower, want.Upper} {
				got := must(strconv.ParseFloat(strings.NewReplacer(",", "", "−", "-").Replace(row[k+1]), 64))
				if row[0] != want.Dates[i].Format("2006-01") || math.Abs(got-column[i]) > 0.00051*size {
					t.Errorf("the row of %v is %q, want %g in it", want.Dates[i], row, column[i])
				}
			}
		}
	}
}

func TestWhichReportsHaveAForecast(t *testing.T) {
	for i, c := range []struct {
		data          ockham.Data
		horizon, rows int
	}{
		{series(0, 7*24, 1), 0, 14},
		{series(0, 24, 1), 0, 21}, // a third of its length
		{series(0, 24, 1), 500, 401},
		{numbered("year"), 0, 6},
		{numbered("dose"), 0, 0},
		{numbered("dose"), 2, 3},
		{waves(20, named("day")...), 0, 0}, // irregular
		{labelled(series(1, 0, 1), "low", "high"), 2, 3},
	} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			if rows := forecastTable(page(t, fit(t, ockham.Model{}, c.data, 0), Options{Horizon: c.horizon})); len(rows) != c.rows {
				t.Errorf("the table has %d rows with its head, want %d", len(rows), c.rows)
			}
		})
	}
}
