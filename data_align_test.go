package ockham_test

import (
	"math"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/table"
)

func tableData(t *testing.T, text string) ockham.Data {
	t.Helper()
	data, _, err := must(table.Read(t.Context(), strings.NewReader(text), "f.csv", table.Options{})).Data(table.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestUpdatingWithASeriesEqualsFittingTheWhole(t *testing.T) {
	berlin := must(time.LoadLocation("Europe/Berlin"))
	for name, at := range map[string]func(i int) time.Time{
		"months":     func(i int) time.Time { return time.Date(2020, time.Month(1+i), 1, 0, 0, 0, 0, berlin) },
		"month ends": func(i int) time.Time { return time.Date(2020, time.Month(2+i), 0, 0, 0, 0, 0, time.UTC) },
		"days":       func(i int) time.Time { return time.Date(2024, 3, 10+i, 0, 0, 0, 0, berlin) },
		// The lone row is a midnight in summer time, which alone would be a day.
		"hours": func(i int) time.Time {
			return time.Date(2024, 3, 30, 23, 0, 0, 0, berlin).Add(time.Duration(i) * time.Hour)
		},
	} {
		var times []time.Time
		var y []float64
		for i := range 30 {
			times, y = append(times, at(i)), append(y, math.Sin(float64(i)))
		}
		model, whole := asGiven("rbf(length=0.01, scale=1)", 0.1, ockham.MeanZero), dataset.Series(times, y)
		p := reloaded(t, fitted(t, model, dataset.Series(times[:24], y[:24])))
		p = must(p.Update(t.Context(), dataset.Series(times[24:25], y[24:25])))
		p = must(p.Update(t.Context(), dataset.Series(times[25:], y[25:])))
		near(t, name, mat.Col(nil, 0, p.Training().X), mat.Col(nil, 0, whole.X), 1e-13)
	}
}

func TestDataIsMatchedToTheModelByName(t *testing.T) {
	p := reloaded(t, fitted(t, asGiven("rbf(length=2, scale=1)", 0.1, ockham.MeanZero),
		tableData(t, "size,kind,when,y\n1 mm,A,2024-01-01T10:00+02:00,1 kg\n2 mm,B,2024-01-01T11:00+02:00,5 kg\n3 mm,C,2024-01-01T12:00+02:00,9 kg\n")))
	const hour = 1 / (24 * 365.2425)
	test := tableData(t, "When,other,kind,size,y\n2024-01-01 13:00,7,C,4,8\n2024-01-01 14:00,8,B,5,6\n2024-01-01 15:00,9,D,6,4\n")
	want := mat.NewDense(3, 3, []float64{4, 2, 3 * hour, 5, 1, 4 * hour, 6, 3, 5 * hour})
	aligned := must(p.Align(test))
	near(t, "rows", mat.DenseCopyOf(aligned.X).RawMatrix().Data, want.RawMatrix().Data, 1e-15)
	if !mat.Equal(must(p.Align(aligned)).X, aligned.X) {
		t.Error("aligning twice changed the rows")
	}
	near(t, "nlpd", []float64{must(p.Score(t.Context(), test)).NLPD}, []float64{must(p.Score(t.Context(), ockham.Data{X: want, Y: test.Y})).NLPD}, 1e-12)

	_, err := p.Update(t.Context(), test)
	refused(t, err, "line 4 has a level of kind that training never saw")
	for text, words := range map[string]string{
		"sizes,kind,when,y\n1,A,2024-01-01,1\n":   `did you mean "sizes"`,
		"size,kind,when,y\n1,2,2024-01-01,1\n":    "kind holds numbers, and in training held a category",
		"size,kind,when,y\n1,A,2024,1\n":          "when holds numbers, and in training held dates",
		"size,kind,when,y\n1 cm,A,2024-01-01,1\n": "size is in cm",
		"size,kind,when,y\n1,A,2024-01-01,1 g\n":  "target is in g",
	} {
		_, err := p.Score(t.Context(), tableData(t, text))
		refused(t, err, words)
	}
}

func TestSumsRefuseANewLevel(t *testing.T) {
	p := fitted(t, ockham.Model{Engine: "sparse(2)"}, tableData(t, "kind,y\nA,1\nB,2\nA,2\nB,4\n"))
	_, err := p.Sums(t.Context(), tableData(t, "kind,y\nC,1\n"))
	refused(t, err, "never saw")
}
