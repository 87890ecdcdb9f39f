package ep

import (
	"math"

	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// variances are each row's variance under the prior and in its cavity, where the sites
// last settled, with the mean of that cavity.
type variances struct{ prior, cavity, mean []float64 }

func newVariances(n int) variances {
	return variances{make([]float64, n), make([]float64, n), make([]float64, n)}
}

// carry suits the sites of labels to a kernel of another size. A cavity much wider
// than the sigmoid sees only a step, which has no scale of its own, so its site
// stretches with the prior. That of a narrow cavity stays as it is.
func (r variances) carry(sites site.Sites, k linalg.Matrix) {
	const sigmoidVariance = math.Pi * math.Pi / 3 // the logistic's
	for i, v := range r.cavity {
		if stretch := (sigmoidVariance + v*k.At(i, i)/r.prior[i]) / (sigmoidVariance + v); stretch > 0 && !math.IsInf(stretch, 0) {
			sites.Precision[i] /= stretch
			sites.Shift[i] /= math.Sqrt(stretch)
		}
	}
}
