package statespace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

var kernels = []string{
	"matern12(length=0.7, scale=1.3)",
	"matern32(length=0.7, scale=1.3)",
	"matern52(length=0.7, scale=1.3)",
	"matern52(length=0.001, scale=1.3)",
	"matern32(length=2) + constant(scale=3) + linear(offset=0.5, center=1, scale=0.4) + white(scale=0.1)",
	"matern52(length=2) * after(at=2, width=0.4)",
	"matern52(length=1, scale=1.1) + matern12(length=3, scale=0.3) + constant(scale=2)",
	"matern32(length=4) * matern52(length=2, scale=1.2) * matern12(length=9)",
	"matern32(length=6, scale=1.2) * periodic(period=1.7, length=1.2)",
	"periodic(period=3, length=0.6) + polynomial(degree=3, offset=2, scale=0.01)",
	"(matern12(length=2) + white(scale=0.2)) * (linear(offset=0, center=2, scale=0.5) + before(at=3, width=0.3, scale=0.7))",
	"constant(scale=2)",
	"white(scale=0.5)",
	"damped(length=3, damping=0.4, scale=1.3)",
	"damped(length=0.7, damping=0.7, scale=1.3)",
	"damped(length=0.0001, damping=100, scale=3) + constant(scale=1)",
	"matern32(length=4) * damped(length=1, damping=2, scale=1.2) * basis(fourier(count=2, period=2, decay=1))",
	"damped(length=500, damping=1, scale=20) + basis(polynomial(degree=2) + gaussian(count=3), scale=ard)",
}

// awkward rows are unsorted, with ties and with noise of their own.
func awkward(n int) engine.Rows {
	rows := et.Rows(n, 1, 1)
	for i := range n {
		if i%7 == 3 {
			rows.X[0][i] = rows.X[0][i/2]
		}
		rows.Noise = append(rows.Noise, 0.01*float64(i%5))
	}
	return rows
}

// points lie before, among, on and after the rows, and repeat.
func points(rows engine.Rows) frame.Points {
	return et.Rows(9, 1, 2).X.Join(frame.Points{{7, -1, rows.X[0][0], -0.5, 2.5, 2.5, 2.5001, 5.2, slices.Max(rows.X[0])}})
}

func TestEqualsTheDenseModel(t *testing.T) {
	for _, kernel := range kernels {
		tolerance := 1e-9
		if strings.Contains(kernel, "periodic") {
			tolerance = 1e-6
		}
		for _, n := range []int{1, 2, 32, longestBlock + 1} {
			t.Run(fmt.Sprint(kernel, n), func(t *testing.T) {
				rows := awkward(n)
				et.CheckDense(t, Engine{}, et.Hyper(t, kernel, rows.X, 0.3), rows, points(rows), tolerance)
			})
		}
	}
}

func TestGradients(t *testing.T) {
	rows := awkward(longestBlock + 30)
	for _, kernel := range kernels {
		t.Run(kernel, func(t *testing.T) {
			et.CheckGradient(t, Engine{}.Objective(rows), et.Hyper(t, kernel, rows.X, 0.3), 2e-6)
		})
	}
}

func TestRepeatable(t *testing.T) {
	rows := awkward(300)
	for _, kernel := range []string{kernels[4], kernels[6]} {
		et.CheckRepeatable(t, Engine{}, et.Hyper(t, kernel, rows.X, 0.3), rows, et.Rows(2100, 1, 2).X)
	}
}

func condition(t *testing.T, e engine.Engine, kernel string, rows engine.Rows, noise float64) engine.Posterior {
	t.Helper()
	p, err := e.Condition(t.Context(), et.Hyper(t, kernel, rows.X, noise), rows)
	et.Must(t, err)
	return p
}

// driven has a driver, a time with ties, and a category; and so have the points,
// of which some differ only in their drivers.
func driven(t *testing.T, n int) (engine.Hyper, engine.Rows, frame.Points) {
	const kernel = `damped(length=50, damping=1, scale=4, on=[time]) + white(scale=0.1) +
		basis(fourier(count=3, period=2, decay=1, on=[time]), scale=0.5) +
		basis(linear(on=[price, kind]), scale=[1, 0.5, 0.3]) * matern12(length=3, on=[time]) +
		linear(offset=0.5, center=[2, 0], scale=0.3, on=[price, kind]) * after(at=2, width=0.3, on=[time]) +
		basis(gaussian(count=4, on=[price]), scale=0.7)`
	widen := func(time []float64, levels int) frame.Points {
		x := frame.Points{et.Rows(len(time), 1, 3).X[0], time, make([]float64, len(time))}
		for i := range time {
			x[2][i] = float64(i % levels)
		}
		return x
	}
	rows := awkward(n)
	x := widen(points(rows)[0], 4) // with a level never seen
	rows.X = widen(rows.X[0], 3)
	tree, err := cov.Parse(kernel, cov.Known{})
	et.Must(t, err)
	k, err := cov.Compile(tree, frame.New(rows.X, []dataset.Column{{Name: "price"}, {Name: "time"}, {Name: "kind", Levels: []string{"a", "b", "c"}}}), 1)
	et.Must(t, err)
	return engine.Hyper{Kernel: k.Start(), Noise: 0.3}, rows, x
}

func TestDriversEqualTheDenseModel(t *testing.T) {
	h, rows, x := driven(t, longestBlock+30)
	et.CheckDense(t, Engine{}, h, rows, x, 1e-9)
	et.CheckGradient(t, Engine{}.Objective(rows), h, 2e-6)
	et.CheckRepeatable(t, Engine{}, h, rows, x)
}

func TestPartsAndLeaveOneOutEqualTheExactEngine(t *testing.T) {
	h, rows, x := driven(t, longestBlock+30)
	x = x.Join(rows.X)
	answers := func(e engine.Engine) (all []float64) {
		p := et.Condition(t, e, h, rows)
		for _, summands := range [][]int{{0}, {1}, {2}, {3}, {4}, {0, 2, 5}} {
			part := linalg.New(2, x.Len())
			p.(engine.Additive).Part(t.Context(), summands, x, part.Row(0), part.Row(1))
			all = append(all, part.Data...)
		}
		left := linalg.New(2, len(rows.Y))
		p.(engine.LeaveOneOut).LeaveOneOut(t.Context(), left.Row(0), left.Row(1))
		return append(all, left.Data...)
	}
	et.Near(t, "answers", answers(Engine{}), answers(exact.Engine{}), 1e-9)
}

func TestPartMeansEqualTheExactEngine(t *testing.T) {
	check := func(h engine.Hyper, rows engine.Rows, x frame.Points) {
		t.Helper()
		got, want := linalg.New(len(h.Kernel.Kernel.Summands()), x.Len()), linalg.New(2, x.Len())
		simd.Fill(got.Data, math.NaN())
		et.Condition(t, Engine{}, h, rows).(engine.Splitter).PartMeans(t.Context(), x, got)
		dense := et.Condition(t, exact.Engine{}, h, rows).(engine.Additive)
		for summand := range got.Rows {
			dense.Part(t.Context(), []int{summand}, x, want.Row(0), want.Row(1))
			et.Near(t, fmt.Sprint(h.Kernel.Tree(), summand), got.Row(summand), want.Row(0), 1e-9)
		}
	}
	h, rows, x := driven(t, longestBlock+30)
	check(h, rows, x.Join(rows.X))
	rows = awkward(40)
	for _, kernel := range kernels {
		if !strings.Contains(kernel, "periodic") {
			check(et.Hyper(t, kernel, rows.X, 0.3), rows, points(rows))
		}
	}
}

// Its weights fill several panels of the information.
func TestAStructuralModelEqualsTheDenseModel(t *testing.T) {
	kernel, rows, future := structural(longestBlock+50, 12, 3, map[float64]int{7: 3, 100: 30}, 7)
	h, x := et.Hyper(t, kernel, rows.X, 0.3), future.Join(rows.X.Slice(240, 260))
	et.CheckDense(t, Engine{}, h, rows, x, 1e-8)
	et.CheckGradient(t, Engine{}.Objective(rows), h, 2e-6)
	et.CheckRepeatable(t, Engine{}, h, rows, x.Join(future))
}

func TestAForecastNeedsNoSmoother(t *testing.T) {
	kernel, rows, future := structural(40, 5, 1, map[float64]int{7: 3}, 7)
	p := condition(t, Engine{}, kernel, rows, 0.3).(*posterior)
	mean, variance := et.Latent(t, p, future)
	p.Joint(t.Context(), future, mean, linalg.New(5, 5))
	p.Part(t.Context(), []int{0, 5}, rows.X.Slice(0, 5), mean, variance) // only weights
	if p.both != nil {
		t.Error("the rows were smoothed")
	}
}

func TestPeriodicMeetsItsTolerance(t *testing.T) {
	for _, length := range []float64{0.04, 0.2, 1, 5, 1e3, 1e100} {
		sizes, _ := amplitudes(length)
		for u := 0.0; u < 0.5; u += 0.004 {
			var got float64
			for j, size := range sizes {
				got += size * size * math.Cos(2*math.Pi*float64(j)*u)
			}
			if want := math.Exp(-2 * math.Pow(math.Sin(math.Pi*u)/length, 2)); math.Abs(got-want) > 1e-7 {
				t.Fatalf("length %g at %g: %g, want %g", length, u, got, want)
			}
		}
	}
}

func TestRefusalsNameTheTerm(t *testing.T) {
	for kernel, want := range map[string]string{
		"matern32(on=[x1]) + constant * rbf(on=[x1])": "rbf has no state-space form",
		"matern32(on=[x1]) + damped(on=[x2])":         "damped reads x2 as well as x1",
		"matern32(on=[x1]) + polynomial":              "polynomial reads x2 as well as x1",
		"periodic(length=1e-9, on=[x1])":              "more than 400 states",
	} {
		if _, err := Size(et.Hyper(t, kernel, et.Rows(9, 2, 1).X, 1).Kernel); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", kernel, err, want)
		}
	}
	size, err := Size(et.Hyper(t, "matern52(on=[x2]) * linear(on=[x2]) + constant", et.Rows(9, 2, 1).X, 1).Kernel)
	if size != 7 || err != nil {
		t.Errorf("got %d, %v; want 7", size, err)
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	rows := awkward(30)
	if _, err := (Engine{}).Condition(ctx, et.Hyper(t, "matern12", rows.X, 0.1), rows); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
