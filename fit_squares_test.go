package ockham_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/kernel"
)

// The line is 2x + 0.2, with residual squares of 0.8 on 3 degrees of freedom.
func TestLeastSquaresGivesStudentsInterval(t *testing.T) {
	const tabled = 3.182446305284263
	data, sd := ockham.Data{X: column(1, 2, 3, 4, 5), Y: []float64{2, 4, 7, 8, 10}}, math.Sqrt(0.8/3*(1+0.2+0.9))
	whole := fitted(t, leastSquaresLine, data)
	updated := must(fitted(t, leastSquaresLine, rowsOf(data, 0, 3)).Update(t.Context(), rowsOf(data, 3, 5)))
	for name, p := range map[string]*ockham.Posterior{"fitted": whole, "loaded": reloaded(t, whole), "updated": updated} {
		out, one := predicted(t, p, column(6)), must(p.PredictOne([]float64{6}))
		near(t, name, []float64{out.SD[0], out.Lower[0], out.Upper[0], one.Upper, out.Median[0]}, []float64{sd, 12.2 - tabled*sd, 12.2 + tabled*sd, 12.2 + tabled*sd, 12.2}, 1e-10)
		density := 6 * math.Sqrt(3) / (math.Pi * 49) / sd // at t = 2
		near(t, "nlpd", []float64{must(p.Score(t.Context(), ockham.Data{X: column(6), Y: []float64{12.2 + 2*sd}})).NLPD}, []float64{-math.Log(density)}, 1e-10)
	}
	known := leastSquaresLine
	known.Noise = kernel.Fixed(1)
	near(t, "with known noise", predicted(t, fitted(t, known, data), column(6)).Upper, []float64{12.2 + 1.959963984540054*math.Sqrt(2.1)}, 1e-10)
}

func TestLeastSquaresOnFourRowsCovers95Percent(t *testing.T) {
	const trials = 1000 // the standard error is 0.7%, and a normal interval would cover 81%
	random, covered := rand.New(rand.NewPCG(1, 1)), 0.0
	for range trials {
		data := ockham.Data{X: column(1, 2, 3, 4, 6)}
		for i := range 5 {
			data.Y = append(data.Y, data.X.At(i, 0)+random.NormFloat64())
		}
		covered += must(fitted(t, leastSquaresLine, rowsOf(data, 0, 4)).Score(t.Context(), rowsOf(data, 4, 5))).Coverage95 / trials
	}
	near(t, "coverage", []float64{covered}, []float64{0.95}, 0.01)
}

// mixedTable has the inputs u, a, b and v, where a and b are categories.
func mixedTable(rows int, keep func(a, b int) bool) ockham.Data {
	random, data, x := rand.New(rand.NewPCG(3, 0)), ockham.Data{}, []float64{}
	for i := range rows {
		if a, b := i%3, i/3%2; keep(a, b) {
			u, v := 50+random.NormFloat64(), random.Float64()
			x, data.Y = append(x, u, float64(a), float64(b), v), append(data.Y, u*v+float64(a*b)+float64(a)*v+random.NormFloat64())
		}
	}
	data.X = mat.NewDense(len(data.Y), 4, x)
	data.Inputs = []dataset.Column{{Name: "u"}, {Name: "a", Levels: []string{"0", "1", "2"}}, {Name: "b", Levels: []string{"0", "1"}}, {Name: "v"}}
	return data
}

// mixedTerms writes out every term of mixedTable's interactions, from the given level up.
func mixedTerms(row []float64, from int) (names []string, values []float64) {
	add := func(name string, value float64) { names, values = append(names, name), append(values, value) }
	is := func(d, level int) float64 { return max(0, 1-math.Abs(row[d]-float64(level))) }
	add("1", 1)
	add("u", row[0])
	add("v", row[3])
	add("u*v", row[0]*row[3])
	for d, count := range []int{0, 3, 2} {
		for level := from; level < count; level++ {
			name := "uab"[d:d+1] + "=" + strconv.Itoa(level)
			add(name, is(d, level))
			add(name+"*u", is(d, level)*row[0])
			add(name+"*v", is(d, level)*row[3])
			for b := from; b < 2 && d == 1; b++ {
				add(name+"*b="+strconv.Itoa(b), is(1, level)*is(2, b))
			}
		}
	}
	return names, values
}

func TestInteractionsEqualTheirDesignWrittenOut(t *testing.T) {
	data := mixedTable(60, func(int, int) bool { return true })
	for from, model := range []ockham.Model{
		{Prior: basis.Normal(kernel.Fixed(2)), Noise: kernel.Fixed(1), Basis: must(basis.Parse("interactions + interactions(on=[b, a, u]) + linear"))},
		{Prior: basis.Flat(), Basis: basis.Interactions()},
	} {
		names, _ := mixedTerms(make([]float64, 4), from)
		design, y := mat.NewDense(60+len(names), len(names), nil), mat.NewVecDense(60+len(names), slices.Concat(data.Y, make([]float64, len(names))))
		for i := range data.Y {
			_, values := mixedTerms(mat.Row(nil, i, data.X), from)
			design.SetRow(i, values)
		}
		for j := 0; j < len(names) && from == 0; j++ {
			design.Set(60+j, j, 0.5) // the prior, as further rows
		}
		var want mat.VecDense
		if err := want.SolveVec(design, y); err != nil {
			t.Fatal(err)
		}
		p, found := reloaded(t, fitted(t, model, data)), 0
		for _, w := range p.Summary().Weights {
			if j := slices.Index(names, w.Name); j >= 0 {
				found++
				near(t, w.Name, []float64{w.Mean}, []float64{want.AtVec(j)}, 1e-8)
			} else if w.Mean != 0 {
				t.Errorf("the reference %s has the weight %v", w.Name, w.Mean)
			}
		}
		if found != len(names) {
			t.Errorf("%d of the weights %v were found", found, names)
		}
		y.MulVec(design, &want)
		near(t, "mean", predicted(t, p, data.X).Mean, y.RawVector().Data[:60], 1e-8)
	}
}

func TestInteractionsAllowForEmptyCellsAndNewLevels(t *testing.T) {
	for empty := range 6 {
		data := mixedTable(120, func(a, b int) bool { return a+3*b != empty })
		data.X, data.Inputs = data.X.(*mat.Dense).Slice(0, 100, 1, 3), data.Inputs[1:3]
		p := fitted(t, ockham.Model{Basis: basis.Interactions(), Prior: basis.Flat()}, data)
		means := make([]float64, 5)
		for i, y := range data.Y {
			means[i%5] += y / 20
		}
		out := predicted(t, p, data.X)
		near(t, "the cells' means", out.Mean[:5], means, 1e-10)
		if unknown := predicted(t, p, mat.NewDense(2, 2, []float64{float64(empty % 3), float64(empty / 3), 3, 0})); !(slices.Min(unknown.LatentSD) > out.LatentSD[0]) {
			t.Errorf("a cell of 20 rows has a doubt of %v, and those of none %v", out.LatentSD[0], unknown.LatentSD)
		}
	}
}

func TestInteractionsOfManyLevelsAreRefused(t *testing.T) {
	levels := make([]string, 70)
	for i := range levels {
		levels[i] = strconv.Itoa(i)
	}
	data := ockham.Data{X: mat.NewDense(2, 2, []float64{0, 1, 1, 0}), Y: []float64{1, 2}, Inputs: []dataset.Column{{Name: "a", Levels: levels}, {Name: "b", Levels: levels}}}
	_, err := ockham.Fit(t.Context(), ockham.Model{Basis: basis.Interactions()}, data, ockham.Options{})
	refused(t, err, "more than 4096 functions")
}
