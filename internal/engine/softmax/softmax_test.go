package softmax

import (
	"testing"

	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/engine/laplace"
	"github.com/ockham-gp/ockham/internal/obs"
)

const kernel = "matern52(length=[1, 2], scale=3) + linear(scale=0.2)"

func TestTwoClassesEqualLogisticWithTheKernelDoubled(t *testing.T) {
	rows, x := et.Labels(60, 2, 1), et.Rows(9, 2, 2).X
	got := et.Condition(t, Engine{}, et.Hyper(t, kernel, rows.X, 0), rows)
	want := et.Condition(t, laplace.Engine{Likelihood: obs.Logistic{}}, et.Hyper(t, kernel+" + "+kernel, rows.X, 0), rows)
	et.CheckAlike(t, got, want, x, 1e-8)
	et.Near(t, "probabilities", et.Probabilities(t, got, 2, x).Data, et.Probabilities(t, want, 2, x).Data, 1e-8)
}

func TestGradients(t *testing.T) {
	for _, absent := range []int{0, 1} {
		rows := et.Labels(40, 3, 1)
		rows.Classes += absent
		// The mode is found to 1e-10, and the differences magnify that by 1e5.
		et.CheckGradient(t, Engine{}.Objective(rows), et.Hyper(t, kernel, rows.X, 0), 1e-4)
	}
}

func TestGradientInTheFarTails(t *testing.T) {
	rows := et.Separable(30)
	rows.Y[29], rows.Classes = 2, 3
	et.CheckGradient(t, Engine{}.Objective(rows), et.Hyper(t, "rbf(length=0.3, scale=300)", rows.X, 0), 1e-3)
}

func TestRepeatable(t *testing.T) {
	rows := et.Labels(150, 3, 1)
	h := et.Hyper(t, kernel, rows.X, 0)
	et.CheckRepeatable(t, Engine{}, h, rows, et.Rows(250, 2, 2).X)
	et.CheckDamage(t, Engine{}, h, rows)
}
