package feature

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

var (
	columns = []dataset.Column{{Name: "a"}, {Name: "c", Levels: []string{"p", "q"}}, {Name: "b"}}
	known   = []*Custom{{Name: "linear", Names: []string{"root", "five"}, Func: func(dst, x []float64) { dst[0], dst[1] = math.Sqrt(x[0]), 5 }}}
	bases   = []string{
		"constant", "linear", "polynomial(degree=4)", "polynomial(degree=3, constant=no)", "gaussian", "gaussian(on=[b])", "fourier", "wavelet",
		"interactions", "interactions(constant=no)",
		"own.linear", "own.linear(on=[b]) + polynomial(degree=2, on=[b]) + polynomial(degree=3, on=[b, a])",
	}
)

func sample(n int, seed uint64) frame.Frame {
	random, x := rand.New(rand.NewPCG(seed, 0)), frame.NewPoints(n, 3)
	for i := range n {
		x[0][i], x[1][i], x[2][i] = 4*random.Float64(), float64(random.IntN(2)), 2+random.Float64()
	}
	return frame.New(x, columns)
}

func tryBind(text string, scaling Scaling, f frame.Frame) (*Set, error) {
	node, err := expr.Parse(text)
	if err != nil {
		return nil, err
	}
	spec, err := Parse(node, known)
	if err != nil {
		return nil, err
	}
	return Bind(spec, scaling, f)
}

func bind(t *testing.T, text string, scaling Scaling, f frame.Frame) *Set {
	t.Helper()
	s, err := tryBind(text, scaling, f)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return s
}

// values fills a matrix that starts dirty, as scratch space does.
func values(s *Set, x frame.Points) frame.Points {
	phi := frame.NewPoints(x.Len(), len(s.Features))
	for _, column := range phi {
		floats.AddConst(math.NaN(), column)
	}
	s.Fill(phi, x)
	return phi
}

func TestClosedForms(t *testing.T) {
	x := frame.Points{{3}, {2}, {0.5}} // with a level never seen
	for text, want := range map[string]struct {
		names  string
		values []float64
	}{
		"constant":                {"1", []float64{1}},
		"linear":                  {"1 a c=p c=q c unseen b", []float64{1, 3, 0, 0, 1, 0.5}},
		"interactions(on=[c, a])": {"1 c=p c=q c unseen a c=p*a c=q*a c*a unseen", []float64{1, 0, 0, 1, 3, 0, 0, 3}},
		"polynomial(degree=0)":    {"1", []float64{1}},
		"linear(on=[b]) + polynomial(degree=2, on=[a, b])":       {"1 b a a^2 a*b b^2", []float64{1, 0.5, 3, 9, 1.5, 0.25}},
		"gaussian(centers=[1, 4], width=2, on=[a], constant=no)": {"bump1 bump2", []float64{math.Exp(-0.5), math.Exp(-0.125)}},
		"fourier(count=2, period=3, on=[b])":                     {"1 sin1(b) cos1(b) sin2(b) cos2(b)", []float64{1, math.Sqrt(0.75), 0.5, math.Sqrt(0.75), -0.5}},
		"wavelet(levels=2, from=[0, 1], to=5, on=[a, b]) + own.linear + own.linear": {
			"1 haar1.1(a) haar2.1(a) haar2.2(a) haar1.1(b) haar2.1(b) haar2.2(b) root five root_2 five_2",
			[]float64{1, -1, 0, 1, 1, 1, 0, math.Sqrt(3), 5, math.Sqrt(3), 5},
		},
	} {
		s := bind(t, text, Scaling{}, sample(20, 1))
		var names []string
		for _, f := range s.Features {
			names = append(names, f.Name)
		}
		if got := slices.Concat(values(s, x)...); strings.Join(names, " ") != want.names || !floats.EqualApprox(got, want.values, 1e-15) {
			t.Errorf("%s: %v = %v, want %v", text, names, got, want)
		}
	}
}

func TestEveryTermIsTested(t *testing.T) {
	for _, name := range Names() {
		if name != Days && !slices.ContainsFunc(bases, func(text string) bool { return strings.HasPrefix(text, name) }) { // which needs dates
			t.Errorf("%s is missing from bases", name)
		}
	}
}

func TestDefaultWavesAreOrthogonalOnAGrid(t *testing.T) {
	x := frame.Points{floats.Span(make([]float64, 32), 1.7e9, 1.7e9+31*60)}
	for _, text := range []string{"fourier(count=7)", "wavelet(levels=5)"} {
		var gram mat.Dense
		phi := values(bind(t, text, Scaling{}, frame.New(x, nil)), x).Matrix()
		gram.Mul(phi.T(), phi)
		gram.Apply(func(i, j int, v float64) float64 {
			if (i == j) != (math.Abs(v) > 1e-13) {
				t.Errorf("%s: ΦᵀΦ[%d, %d] = %g", text, i, j, v)
			}
			return v
		}, &gram)
	}
}

func TestAFittedBasisNeedsNoData(t *testing.T) {
	for _, text := range bases {
		first, other := bind(t, text, Scaling{Mode: Standard}, sample(50, 1)), sample(7, 2)
		second := bind(t, first.Spec.Format(-1), first.Scaling, other)
		if !slices.Equal(slices.Concat(values(first, other.X)...), slices.Concat(values(second, other.X)...)) {
			t.Errorf("%s changes when it is printed and bound again", text)
		}
	}
}

func TestExpansionRecoversTheScaledFeatures(t *testing.T) {
	f := sample(30, 1)
	for _, text := range bases {
		for _, mode := range []Mode{Standard, Sparse} {
			s, written := bind(t, text, Scaling{Mode: mode}, f), values(bind(t, text, Scaling{}, f), f.X)
			for j, want := range values(s, f.X) {
				got := make([]float64, len(want))
				for _, share := range s.Expansion(j) {
					floats.AddScaled(got, share.Amount, written[share.Index])
				}
				if !floats.EqualApprox(got, want, 1e-10) {
					t.Errorf("%s: the expansion of %s is wrong", text, s.Features[j].Name)
				}
			}
		}
	}
}

func TestStandardFormIgnoresUnitsAndOrigin(t *testing.T) {
	f, moved := sample(200, 1), sample(200, 1).X
	floats.Scale(1e-7, moved[0])
	floats.AddConst(1e6, moved[2])
	g := frame.New(moved, columns)
	for _, text := range []string{"polynomial(degree=5)", "gaussian", "gaussian(on=[b])", "wavelet", "fourier(on=[a])"} {
		want, got := values(bind(t, text, Scaling{Mode: Standard}, f), f.X), values(bind(t, text, Scaling{Mode: Standard}, g), g.X)
		if !floats.EqualApprox(slices.Concat(got...), slices.Concat(want...), 1e-7) {
			t.Errorf("%s depends on units or origin", text)
		}
	}
}

func TestOneRowIsEnough(t *testing.T) {
	for _, text := range bases {
		f := sample(1, 1)
		if !finite(slices.Concat(values(bind(t, text, Scaling{Mode: Standard}, f), f.X)...)) {
			t.Errorf("%s is not finite", text)
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	f := sample(20, 1)
	f.X[2][3] = -1
	for text, want := range map[string]string{
		"gaussian(on=[c])":          "not only categories",
		"gaussian(width=[1, 2, 3])": "3 values for 2 columns",
		"gaussian(centers=[1, 2])":  "1 coordinates for 2 columns",
		"fourier(period=1y)":        "holds no dates",
		"fourier(count=2000)":       "more than 4096 functions",
		"wavelet(from=9)":           "less than to",
		"linear(on=[d])":            `no input "d"`,
		"own.linear(on=[b])":        `"root" is not a finite number`,

		"polynomial(degree=0, constant=no)": "no functions",
	} {
		if _, err := tryBind(text, Scaling{}, f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if _, err := tryBind("linear", Scaling{Center: []float64{1}, Spread: []float64{1}}, f); err == nil {
		t.Error("a short scaling was accepted")
	}
}
