package search

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

// generate evaluates f at 0, 1, …, n−1, with a standard normal draw for each.
func generate(n int, seed uint64, f func(t, z float64) float64) (frame.Frame, []float64) {
	random, x, y := rand.New(rand.NewPCG(seed, 7)), make([]float64, n), make([]float64, n)
	for i := range x {
		x[i] = float64(i)
		y[i] = f(x[i], random.NormFloat64())
	}
	return frame.New(frame.Points{x}, nil), y
}

func wave(t, period float64) float64 { return math.Sin(2 * math.Pi * t / period) }

func growth(t, z float64) float64 { return 50 * math.Exp(0.03*t+0.3*wave(t, 12)+0.03*z) }

func searched(t *testing.T, f frame.Frame, y []float64, s Settings) []Candidate {
	t.Helper()
	candidates, err := Search(t.Context(), f, y, nil, s)
	if err != nil {
		t.Fatal(err)
	}
	return candidates
}

// values lists one parameter of every leaf that has it.
func values(tree cov.Tree, parameter string) (found []float64) {
	tree.Any(func(leaf cov.Tree) bool {
		for _, v := range leaf.Values[parameter] {
			found = append(found, v.Number)
		}
		return false
	})
	return found
}

func TestNoiseIsNoise(t *testing.T) {
	const series = 20
	bare := 0
	for seed := range uint64(series) {
		f, y := generate(50, seed, func(_, z float64) float64 { return 10 + z })
		if best := searched(t, f, y, Settings{})[0]; best.Outline == "noise" && best.Weight == 1 {
			bare++
		}
	}
	if bare < series-2 {
		t.Errorf("only %d of %d series of noise were left as noise", bare, series)
	}
}

// The density is gonum's, of the kernel as it was written out.
func TestEvidenceIsInTheDataUnits(t *testing.T) {
	f, y := generate(40, 2, growth)
	known := slices.Repeat([]float64{4}, len(y))
	for _, mode := range []*obs.Transform{obs.None, obs.Log} {
		candidates, err := Search(t.Context(), f, y, known, Settings{Transform: mode, Budget: 12})
		if err != nil {
			t.Fatal(err)
		}
		var total float64
		for i, c := range candidates {
			k, err := cov.Compile(c.Kernel, f, 1)
			if err != nil {
				t.Fatal(err)
			}
			n, jacobian := len(y), 0.0
			gram, z := linalg.New(n, n), slices.Clone(y)
			k.Start().Cross(t.Context(), gram, f.X, f.X)
			covariance := mat.NewSymDense(n, nil)
			for i := range z {
				variance := known[i]
				if mode == obs.Log {
					z[i], variance, jacobian = math.Log(y[i]), variance/(y[i]*y[i]), jacobian-math.Log(y[i])
				}
				for j := range i + 1 {
					covariance.SetSym(i, j, gram.At(i, j))
				}
				covariance.SetSym(i, i, gram.At(i, i)+variance+c.Noise*c.Noise)
			}
			normal, _ := distmv.NewNormal(slices.Repeat([]float64{c.Offset}, n), covariance, nil)
			if want := normal.LogProb(z) + jacobian; math.Abs(c.LogEvidence-want) > 1e-6 || c.Transform != mode {
				t.Errorf("%s, log %v: got the evidence %g, want %g", c.Outline, c.Transform.Name, c.LogEvidence, want)
			}
			if total += c.Weight; i > 0 && c.Score > candidates[i-1].Score {
				t.Errorf("candidate %d is out of order", i)
			}
		}
		if math.Abs(total-1) > 1e-12 {
			t.Errorf("the weights add up to %g", total)
		}
	}
}

func TestUnitsOrderAndCoresChangeNothing(t *testing.T) {
	f, y := generate(60, 3, growth)
	want := searched(t, f, y, Settings{})
	for _, cores := range []int{1, 5} {
		before := runtime.GOMAXPROCS(cores)
		if got := searched(t, f, y, Settings{}); !reflect.DeepEqual(got, want) {
			t.Errorf("%d cores give other digits", cores)
		}
		runtime.GOMAXPROCS(before)
	}
	x, scaled := make([]float64, len(y)), make([]float64, len(y))
	for i, row := range rand.New(rand.NewPCG(1, 1)).Perm(len(y)) {
		x[i], scaled[i] = 1.7e9+3600*f.X[0][row], 1e-6*y[row]
	}
	got := searched(t, frame.New(frame.Points{x}, nil), scaled, Settings{})
	shift := float64(len(y)) * math.Log(1e6)
	if !slices.EqualFunc(got, want, func(a, b Candidate) bool {
		return a.Outline == b.Outline && math.Abs(a.Weight-b.Weight) < 1e-4 && math.Abs(a.LogEvidence-shift-b.LogEvidence) < 1e-3
	}) {
		t.Errorf("in other units got %+v, want %+v", got[0], want[0])
	}
}

func TestBudgetBoundsTheCandidates(t *testing.T) {
	f, y := generate(48, 5, growth)
	for _, budget := range []int{1, 2, 9} {
		last := 0
		got := searched(t, f, y, Settings{Budget: budget, Progress: func(done, total int) {
			if done < last || done > total || total != budget {
				t.Errorf("progress went from %d to %d of %d", last, done, total)
			}
			last = done
		}})
		if len(got) > budget || last != budget {
			t.Errorf("budget %d: %d candidates, led by %s, and progress %d", budget, len(got), got[0].Outline, last)
		}
	}
}

func TestDegenerateTables(t *testing.T) {
	for name, c := range map[string][2][]float64{
		"one row":   {{1}, {5}},
		"two rows":  {{1, 2}, {5, 7}},
		"constant":  {{1, 2, 3, 4, 5, 6, 7}, {3, 3, 3, 3, 3, 3, 3}},
		"zero":      {{1, 2, 3, 4, 5, 6, 7}, make([]float64, 7)},
		"one place": {make([]float64, 7), {1, 4, 2, 3, 5, 2, 4}},
		"ties":      {{1, 1, 1, 2, 2, 2, 3, 3, 3}, {1, 2, 1, 3, 4, 3, 6, 5, 6}},
	} {
		best := searched(t, frame.New(frame.Points{c[0]}, nil), c[1], Settings{})[0]
		if !(best.Noise > 0 && best.Noise < 5 && best.Weight > 0) || math.IsNaN(best.Score) || math.IsInf(best.Score, 0) {
			t.Errorf("%s: got %+v", name, best)
		}
	}
}

func TestGivenNoiseIsKept(t *testing.T) {
	f, y := generate(40, 6, growth)
	for _, c := range searched(t, f, y, Settings{Noise: param.FixedAt(0.7), Budget: 8}) {
		if c.Noise != 0.7 || c.Transform != obs.None {
			t.Errorf("%s has the noise %v, and log %v", c.Outline, c.Noise, c.Transform.Name)
		}
	}
}

func TestRefusals(t *testing.T) {
	f, y := generate(10, 7, func(t, _ float64) float64 { return 3 - t })
	for words, s := range map[string]Settings{"row 4": {Transform: obs.Log}, "budget": {Budget: -1}} {
		if _, err := Search(t.Context(), f, y, nil, s); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Search(ctx, f, y, nil, Settings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}

func TestTables(t *testing.T) {
	random, x := rand.New(rand.NewPCG(8, 8)), frame.NewPoints(100, 3)
	for i := range x.Len() {
		x[0][i], x[1][i], x[2][i] = 4*random.Float64(), 4*random.Float64(), float64(i)/12
	}
	f := frame.New(x, []dataset.Column{{Name: "a"}, {Name: "b"}, {Name: "month", Calendar: &dataset.Calendar{}}})
	for want, truth := range map[string]func(a, b, year float64) float64{
		"curve in a + curve in b": func(a, b, _ float64) float64 { return math.Sin(3*a) + math.Abs(b-2) },
		"rbf surface":             func(a, b, _ float64) float64 { return math.Sin(a) * math.Cos(b) },
		"steady cycle":            func(a, _, year float64) float64 { return a + wave(year, 1) },
		"noise":                   func(_, _, _ float64) float64 { return 0 },
	} {
		y := make([]float64, x.Len())
		for i := range y {
			y[i] = truth(x[0][i], x[1][i], x[2][i]) + 0.05*random.NormFloat64()
		}
		if got := searched(t, f, y, Settings{})[0].Outline; !strings.HasSuffix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPeriodStarts(t *testing.T) {
	f, y := generate(300, 9, func(t, z float64) float64 { return 2*wave(t, 7) + wave(t, 31.4) + t/50 + 0.3*z })
	for text, want := range map[string][]float64{
		"periodic":                       {7},
		"linear * periodic + periodic":   {7, 31.4},
		"periodic(period=20) + periodic": {20, 7},
		"periodic(period=20) + rbf":      nil,
	} {
		tree, err := cov.Parse(text, cov.Known{})
		if err != nil {
			t.Fatal(err)
		}
		k, err := cov.Compile(tree, f, 1)
		if err != nil {
			t.Fatal(err)
		}
		var got []float64
		if starts := PeriodStarts(k, f, y); starts != nil {
			got = values(k.At(starts[0]).Tree(), "period")
		}
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 0.3 }) {
			t.Errorf("%s starts at the periods %v, want %v", text, got, want)
		}
	}
}
