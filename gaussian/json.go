package gaussian

import (
	"encoding/json"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/num/inexact"
)

type normalJSON struct {
	Mean       []float64   `json:"mean"`
	Covariance [][]float64 `json:"covariance"`
	Rounding   float64     `json:"rounding"`
}

// MarshalJSON writes the mean, the covariance as a list of rows, and as rounding
// the largest error in an entry that passes for one.
func (g *Normal) MarshalJSON() ([]byte, error) {
	if g.Dim() == 0 {
		return nil, errEmpty
	}
	return json.Marshal(normalJSON{g.mean, slices.Collect(slices.Chunk(g.cov, g.Dim())), g.slack})
}

// UnmarshalJSON reads what MarshalJSON wrote, with the checks of [New], into a
// Normal that nothing else is using. The rounding may be left out.
func (g *Normal) UnmarshalJSON(text []byte) error {
	var j *normalJSON
	if err := json.Unmarshal(text, &j); err != nil || j == nil {
		return err
	}
	n := len(j.Mean)
	if n == 0 || len(j.Covariance) != n || slices.ContainsFunc(j.Covariance, func(row []float64) bool { return len(row) != n }) {
		return fmt.Errorf("gaussian: the mean has %d coordinates; give at least one, and the covariance as many rows and columns", n)
	}
	cov := mat.NewSymDense(n, slices.Concat(j.Covariance...))
	if !mat.Equal(cov, mat.NewDense(n, n, cov.RawSymmetric().Data)) {
		return fmt.Errorf("gaussian: the %d×%d covariance differs from its mirror image; make it symmetric", n, n)
	}
	read, err := New(j.Mean, inexact.Covariance{Symmetric: cov, Error: j.Rounding})
	if err == nil {
		*g = Normal{mean: read.mean, cov: read.cov, slack: read.slack}
	}
	return err
}
