package gaussian

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// Draw returns count independent draws, one in each row. A draw is μ + Rᵀz for
// standard normal z, where RᵀR = Σ and R has as many rows as Σ has rank, so
// the draws of a singular distribution obey its constraints to rounding.
//
// The same seed gives the same draws, and a larger count only adds rows. Each
// draw takes O(n·rank) time.
func (g *Normal) Draw(count int, seed uint64) (*mat.Dense, error) {
	r, err := g.factor()
	if err != nil {
		return nil, err
	}
	if most := math.MaxInt32 / g.Dim(); count < 1 || count > most {
		return nil, fmt.Errorf("gaussian: cannot make %d draws; ask for 1 to %d at a time", count, most)
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	z, draws := linalg.New(count, r.Rows), linalg.New(count, g.Dim())
	for i := range z.Data {
		z.Data[i] = rng.NormFloat64()
	}
	linalg.Product(context.Background(), draws, 1, z, linalg.Plain, r.Matrix, linalg.Plain, 0)
	for i := range count {
		floats.Add(draws.Row(i), g.mean)
	}
	return mat.NewDense(count, g.Dim(), draws.Data), nil
}
