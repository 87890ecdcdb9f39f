package cov

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

var (
	columns = []dataset.Column{{Name: "a"}, {Name: "t", Calendar: &dataset.Calendar{}}, {Name: "the kind", Levels: []string{"p", "q", "r"}}}
	known   = Known{Kernels: []*Custom{{Name: "cauchy", Parameters: []string{"width"}, Func: func(a, b, p []float64) float64 {
		return 1 / (1 + sq((a[0]-b[0])/p[0]))
	}}}}
)

func sq(v float64) float64   { return v * v }
func cube(v float64) float64 { return v * v * v }

func points(n int, seed uint64) frame.Points {
	random := rand.New(rand.NewPCG(seed, 0))
	x := frame.NewPoints(n, 3)
	for i := range n {
		x[0][i], x[1][i], x[2][i] = 4*random.Float64(), 3*random.NormFloat64(), float64(random.IntN(3))
	}
	return x
}

func compile(t *testing.T, text string, x frame.Points) *Function {
	t.Helper()
	tree, err := Parse(text, known)
	if err != nil {
		t.Fatal(err)
	}
	k, err := Compile(tree, frame.New(x, columns), 1)
	if err != nil {
		t.Fatal(err)
	}
	return k.Start()
}

func differ(a, b []float64) float64 {
	if a[2] == b[2] {
		return 0
	}
	return 1
}

// distance uses the lengths 1.5, 2 and 0.7.
func distance(a, b []float64) float64 {
	return math.Sqrt(sq((a[0]-b[0])/1.5) + sq((a[1]-b[1])/2) + sq(differ(a, b)/0.7))
}

func logistic(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

// closedForms has each kernel beside its formula, where a and b are the same
// slice for a row with itself.
var closedForms = map[string]func(a, b []float64) float64{
	"rbf(length=[1.5, 2, 0.7], scale=3)":      func(a, b []float64) float64 { return 9 * math.Exp(-sq(distance(a, b))/2) },
	"matern12(length=[1.5, 2, 0.7], scale=3)": func(a, b []float64) float64 { return 9 * math.Exp(-distance(a, b)) },
	"matern32(length=[1.5, 2, 0.7], scale=3)": func(a, b []float64) float64 {
		r := math.Sqrt(3) * distance(a, b)
		return 9 * (1 + r) * math.Exp(-r)
	},
	"matern52(length=[1.5, 2, 0.7], scale=3)": func(a, b []float64) float64 {
		r := distance(a, b)
		return 9 * (1 + math.Sqrt(5)*r + 5*r*r/3) * math.Exp(-math.Sqrt(5)*r)
	},
	"rq(length=[1.5, 2, 0.7], alpha=0.8, scale=3)": func(a, b []float64) float64 { return 9 * math.Pow(1+sq(distance(a, b))/1.6, -0.8) },
	`matern12(length=2, scale=1, on=["the kind"])`: func(a, b []float64) float64 { return math.Exp(-differ(a, b) / 2) },
	"periodic(period=[1.3, 2y], length=0.9, scale=2)": func(a, b []float64) float64 {
		return 4 * math.Exp(-2*(sq(math.Sin(math.Pi*(a[0]-b[0])/1.3))+sq(math.Sin(math.Pi*(a[1]-b[1])/2)))/0.81)
	},
	"linear(offset=2, center=[1, -3, 0], scale=0.5)": func(a, b []float64) float64 {
		return 0.25 * ((a[0]-1)*(b[0]-1) + (a[1]+3)*(b[1]+3) + 1 - differ(a, b) + 4)
	},
	"polynomial(degree=3, offset=2, scale=0.1, on=[a, t])": func(a, b []float64) float64 { return 0.01 * cube(a[0]*b[0]+a[1]*b[1]+4) },
	"basis(polynomial(degree=2, on=[a]) + linear, scale=[1, 2, 0.5, 0.3, 4])": func(a, b []float64) float64 {
		return 1 + 4*a[0]*b[0] + 0.25*sq(a[0]*b[0]) + 0.09*a[1]*b[1] + 16*(1-differ(a, b))
	},
	"basis(polynomial(degree=2, on=[a, t]), center=[1, 2], spread=[2, 4], scale=3) * rbf(length=2, on=[a])": func(a, b []float64) float64 {
		z := (a[0]-1)*(b[0]-1)/4 + (a[1]-2)*(b[1]-2)/16
		return 9 * (1 + z + z*z/2) * math.Exp(-sq(a[0]-b[0])/8)
	},
	"basis(fourier(count=2, period=3, on=[a], constant=no) + gaussian(centers=[[1, 0], [2, 1]], width=[1, 2], on=[a, t]), scale=2)": func(a, b []float64) float64 {
		bump := func(x []float64, c0, c1 float64) float64 { return math.Exp(-(sq(x[0]-c0) + sq((x[1]-c1)/2)) / 2) }
		angle := 2 * math.Pi * (a[0] - b[0]) / 3
		return 4 * (math.Cos(angle) + math.Cos(2*angle) + bump(a, 1, 0)*bump(b, 1, 0) + bump(a, 2, 1)*bump(b, 2, 1))
	},
	"damped(length=0.4, damping=3, scale=2, on=[t])": func(a, b []float64) float64 {
		return 4 * (3*math.Exp(-math.Abs(a[1]-b[1])/3) - 0.4*math.Exp(-math.Abs(a[1]-b[1])/0.4)) / 2.6
	},
	"damped(length=1000, damping=0.001, scale=2, on=[a])": func(a, b []float64) float64 {
		return 4 * (1e3*math.Exp(-math.Abs(a[0]-b[0])/1e3) - 1e-3*math.Exp(-math.Abs(a[0]-b[0])/1e-3)) / (1e3 - 1e-3)
	},
	"damped(length=2, damping=2.00000000000001, scale=1, on=[a])": func(a, b []float64) float64 {
		return (1 + math.Abs(a[0]-b[0])/2) * math.Exp(-math.Abs(a[0]-b[0])/2)
	},
	"basis(fourier(count=2, period=3, decay=1.5, on=[a], constant=no), scale=1)": func(a, b []float64) float64 {
		angle := 2 * math.Pi * (a[0] - b[0]) / 3
		return math.Cos(angle) + math.Cos(2*angle)/8
	},
	"loadings(weights=[2, -0.5, 0], scale=3)": func(a, b []float64) float64 {
		weights := []float64{2, -0.5, 0}
		return 9 * weights[int(a[2])] * weights[int(b[2])]
	},
	"constant(scale=3)": func(_, _ []float64) float64 { return 9 },
	"white(scale=3)": func(a, b []float64) float64 {
		if &a[0] == &b[0] {
			return 9
		}
		return 0
	},
	"before(at=2, width=0.3, scale=2, on=[a])": func(a, b []float64) float64 { return 4 * logistic((2-a[0])/0.3) * logistic((2-b[0])/0.3) },
	"after(at=-1, width=0.3, scale=2, on=[t])": func(a, b []float64) float64 { return 4 * logistic((a[1]+1)/0.3) * logistic((b[1]+1)/0.3) },
	"own.cauchy(width=0.6, scale=2, on=[t])":   func(a, b []float64) float64 { return 4 / (1 + sq((a[1]-b[1])/0.6)) },
	"(linear(offset=1, scale=0.5, on=[a]) + constant(scale=2)) * rbf(length=3, scale=2, on=[a, t]) * rbf(length=1, on=[a]) + constant(scale=1)": func(a, b []float64) float64 {
		return (0.25*(a[0]*b[0]+1)+4)*4*math.Exp(-(sq(a[0]-b[0])+sq(a[1]-b[1]))/18-sq(a[0]-b[0])/2) + 1
	},
}

func TestEveryFamilyHasAClosedForm(t *testing.T) {
	tested := map[string]bool{}
	for text := range closedForms {
		name, _, _ := strings.Cut(text, "(")
		tested[name] = true
	}
	for _, name := range FamilyNames() {
		if !tested[name] {
			t.Errorf("%s is missing from closedForms", name)
		}
	}
}

func byPoint(x frame.Points) [][]float64 {
	rows := make([][]float64, x.Len())
	for i := range rows {
		rows[i] = []float64{x[0][i], x[1][i], x[2][i]}
	}
	return rows
}

func TestClosedForms(t *testing.T) {
	a, b := points(tileColumns+tileRows+1, 1), points(tileRows+1, 2)
	left, right := byPoint(a), byPoint(b)
	for text, want := range closedForms {
		f := compile(t, text, a)
		gram, cross, diagonal := linalg.New(a.Len(), a.Len()), linalg.New(b.Len(), a.Len()), make([]float64, a.Len())
		f.Gram(t.Context(), gram, a)
		f.Cross(t.Context(), cross, b, a)
		f.Diagonal(diagonal, a)
		check := func(what string, got float64, p, q []float64) {
			if w := want(p, q); !(math.Abs(got-w) <= 1e-13*(1+math.Abs(w))) {
				t.Fatalf("%s of %s at %v, %v = %v, want %v", what, text, p, q, got, w)
			}
		}
		for i, p := range left {
			check("Diagonal", diagonal[i], p, p)
			for j, q := range left[:i+1] {
				check("Gram", gram.At(i, j), p, q)
			}
			for j, q := range right {
				check("Cross", cross.At(j, i), q, p)
			}
		}
	}
}

func TestContractionsMatchFiniteDifferences(t *testing.T) {
	a, b := points(tileColumns+3, 1), points(tileRows+1, 2)
	a[0][1], a[1][1], a[2][1] = a[0][0], a[1][0], a[2][0] // a repeated point
	random := rand.New(rand.NewPCG(3, 0))
	w := linalg.New(a.Len(), a.Len())
	for i := range w.Data {
		w.Data[i] = random.NormFloat64()
	}
	w.Mirror()
	total := func(f *Function) (sum float64) {
		gram, cross, diagonal := linalg.New(a.Len(), a.Len()), linalg.New(b.Len(), a.Len()), make([]float64, a.Len())
		f.Gram(t.Context(), gram, a)
		gram.Mirror()
		f.Cross(t.Context(), cross, b, a)
		f.Diagonal(diagonal, a)
		for _, values := range [][]float64{gram.Data, cross.Data, diagonal} {
			for i, v := range values {
				sum += w.Data[i] * v
			}
		}
		return sum
	}
	texts := []string{"matern32(length=shared) * periodic + rq(length=2)"}
	for text := range closedForms {
		texts = append(texts, text)
	}
	for _, text := range texts {
		f := compile(t, text, a)
		grad := make([]float64, len(f.Theta))
		f.ContractGram(t.Context(), grad, a, MatrixWeights(w))
		f.ContractCross(t.Context(), grad, b, a, MatrixWeights(w))
		f.ContractDiagonal(grad, a, w.Row(0))
		for i, slot := range f.Kernel.Slots {
			const step = 1e-6
			moved := func(by float64) float64 {
				theta := append([]float64(nil), f.Theta...)
				theta[i] = slot.At(by / slot.Stride())
				return total(f.Kernel.At(theta))
			}
			if want := (moved(step) - moved(-step)) / (2 * step); !(math.Abs(grad[i]-want) <= 1e-5*(1+math.Abs(want))) {
				t.Errorf("%s: slope in %s = %v, want %v", text, slot.Name, grad[i], want)
			}
		}
	}
}

func TestTimestampsKeepTheirDifferences(t *testing.T) {
	x := frame.Points{{1.7e12, 1.7e12 + 100}, {0, 0}, {0, 0}}
	gram := linalg.New(2, 2)
	compile(t, "rbf(length=100, scale=1, on=[a])", x).Gram(t.Context(), gram, x)
	if got, want := gram.At(1, 0), math.Exp(-0.5); math.Abs(got-want) > 1e-15 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAProductHasOneFreeScale(t *testing.T) {
	for text, want := range map[string]string{
		"rbf * periodic":                          "rbf.scale",
		"rbf * periodic(scale=2)":                 "periodic.scale",
		"rbf(scale=3) * periodic(scale=2)":        "rbf.scale",
		"rbf(scale=fixed(3)) * periodic":          "",
		"rbf * (linear + constant)":               "linear.scale constant.scale",
		"(rbf + white) * (linear + constant)":     "rbf.scale white.scale constant.scale",
		"rbf * linear + rbf(scale=fixed(1)) * rq": "rbf.scale",
	} {
		var free []string
		for _, slot := range compile(t, text, points(20, 1)).Kernel.Slots {
			if slot.Role == param.Amplitude && !slot.Fixed {
				free = append(free, slot.Name)
			}
		}
		if got := strings.Join(free, " "); got != want {
			t.Errorf("%s frees %q, want %q", text, got, want)
		}
	}
}

func TestScalesStartAtTheTargetsSize(t *testing.T) {
	x := points(50, 1)
	diagonal := make([]float64, x.Len())
	compile(t, "rbf + periodic * linear + polynomial(degree=4)", x).Diagonal(diagonal, x)
	if mean, _ := frame.Moments(diagonal); math.Abs(mean-1) > 1e-12 {
		t.Errorf("the mean prior variance is %v, want 1", mean)
	}
}
