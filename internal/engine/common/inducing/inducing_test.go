package inducing

import (
	"slices"
	"testing"

	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

func choose(t *testing.T, kernel string, x frame.Points, count int) frame.Points {
	t.Helper()
	z, err := Choose(t.Context(), et.Hyper(t, kernel, x, 0).Kernel, x, count)
	et.Must(t, err)
	return z
}

func TestTakesEveryDistinctRowOnce(t *testing.T) {
	x := et.Rows(40, 1, 1).X
	for _, kernel := range []string{"matern12", "rbf(length=100)", "linear", "white", "rbf + white"} {
		got := slices.Sorted(slices.Values(choose(t, kernel, x.Join(x), 1000)[0]))
		et.Near(t, kernel, got, slices.Sorted(slices.Values(x[0])), 0)
	}
}

func TestFindsSmallClustersThatChanceWouldMiss(t *testing.T) {
	x := et.Rows(80, 1, 1).X
	for i := range 9 {
		x[0][8*i] = float64(1000 * (i + 1))
	}
	z := choose(t, "rbf(length=200, scale=1) + constant(scale=1000)", x, 10)
	for cluster := 1000.0; cluster < 10000; cluster += 1000 {
		if !slices.Contains(z[0], cluster) {
			t.Errorf("no point at %g among %v", cluster, z[0])
		}
	}
}

func TestUnitsChangeNothing(t *testing.T) {
	x := et.Rows(900, 2, 1).X
	want := choose(t, "matern32(length=[1, 2], scale=1)", x, 30)
	for i := range x[0] {
		x[0][i] *= 1000
	}
	et.Near(t, "points", choose(t, "matern32(length=[1000, 2], scale=7)", x, 30)[1], want[1], 0)
}
