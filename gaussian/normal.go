// Package gaussian provides the multivariate normal distribution N(μ, Σ): its
// density, marginals, conditionals, products, principal axes and draws. The
// posterior of a linear model's weights and a joint prediction are both of this
// kind. The formulas are those of Rasmussen and Williams, Gaussian Processes
// for Machine Learning, appendix A.2.
//
// The covariance may be singular, as it is for a smooth function on a fine grid
// or a noise-free posterior at its own data. Such a distribution has no density,
// but everything else works, and nothing is ever added to its diagonal.
// Coordinates may differ in scale by any number of orders of magnitude.
package gaussian

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/inexact"
)

var (
	// ErrIndefinite reports a covariance that gives some direction a negative
	// variance, by more than rounding can explain.
	ErrIndefinite = errors.New("the covariance is not positive semi-definite")
	// ErrSingular reports that a distribution has no density, because some
	// direction has no variance.
	ErrSingular = errors.New("the covariance is singular")

	errEmpty = errors.New("gaussian: the distribution has no coordinates; make one with New")
)

// Normal is a multivariate normal distribution. It is immutable and safe for
// concurrent use. The first method that needs the covariance's Cholesky factor
// computes it, in O(n³) time for n coordinates, and later calls share it.
type Normal struct {
	mean []float64
	cov  []float64 // both triangles, by rows
	// slack is the largest error in an entry of cov that passes for rounding.
	slack float64

	once sync.Once
	root *root
	err  error
}

// New returns N(mean, cov), copying both arguments.
//
// A computed covariance is often slightly indefinite. A shortfall passes for
// rounding if it is below 10⁻⁸ of the largest variance plus 10⁻¹² of the largest
// squared mean, the only trace of scale left when all variances have cancelled.
// Anything worse is [ErrIndefinite], from New if a variance is negative and
// otherwise from the first method that needs the factor.
func New(mean []float64, cov mat.Symmetric) (*Normal, error) {
	var tolerance float64
	if computed, ok := cov.(inexact.Covariance); ok {
		cov, tolerance = computed.Symmetric, computed.Error
	}
	n := len(mean)
	size, _ := frame.Dims(cov)
	if n == 0 || size == 0 {
		return nil, errors.New("gaussian: a distribution needs a mean and a covariance with at least one coordinate")
	}
	if size != n {
		return nil, fmt.Errorf("gaussian: the mean has %d coordinates but the covariance is %d×%d", n, size, size)
	}
	if !isFinite(tolerance) || tolerance < 0 {
		return nil, fmt.Errorf("gaussian: the rounding error is %g; it must be finite and not negative", tolerance)
	}
	return assemble(slices.Clone(mean), tolerance, cov.At)
}

// assemble takes ownership of mean and calls entry for the upper triangle of the covariance.
func assemble(mean []float64, slack float64, entry func(i, j int) float64) (*Normal, error) {
	if err := checkFinite("the mean", mean); err != nil {
		return nil, err
	}
	n := len(mean)
	cov := make([]float64, n*n)
	largest := 0.0
	for i := range n {
		for j := i; j < n; j++ {
			v := entry(i, j)
			if !isFinite(v) {
				return nil, fmt.Errorf("gaussian: entry (%d, %d) of the covariance is %g; it must be finite", i, j, v)
			}
			cov[i*n+j], cov[j*n+i] = v, v
		}
		largest = max(largest, cov[i*n+i])
	}
	level := 1e-6 * floats.Norm(mean, math.Inf(1))
	slack = max(slack, 1e-8*largest+level*level)
	for i := range n {
		v := cov[i*n+i]
		if v < -slack {
			return nil, fmt.Errorf("gaussian: coordinate %d has variance %g: %w", i, v, ErrIndefinite)
		}
		cov[i*n+i] = max(v, 0)
	}
	return &Normal{mean: mean, cov: cov, slack: slack}, nil
}

// Dim returns the number of coordinates.
func (g *Normal) Dim() int { return len(g.mean) }

// Mean returns a copy of μ.
func (g *Normal) Mean() []float64 { return slices.Clone(g.mean) }

// Covariance returns a copy of Σ. A variance that rounding made negative is zero.
func (g *Normal) Covariance() *mat.SymDense {
	if g.Dim() == 0 {
		return &mat.SymDense{}
	}
	return mat.NewSymDense(g.Dim(), slices.Clone(g.cov))
}

// SD returns the standard deviation of each coordinate.
func (g *Normal) SD() []float64 {
	sd := make([]float64, g.Dim())
	for i := range sd {
		sd[i] = math.Sqrt(g.at(i, i))
	}
	return sd
}

// LogDensity returns log N(x | μ, Σ) = −½Δ² − ½log|Σ| − (n/2)log 2π, where Δ is
// the Mahalanobis distance. It takes O(n²) time, or fails with [ErrSingular].
func (g *Normal) LogDensity(x []float64) (float64, error) {
	distance, err := g.Mahalanobis(x)
	if err != nil {
		return 0, err
	}
	logDensity := -(distance*distance + float64(g.Dim())*math.Log(2*math.Pi)) / 2
	for k, p := range g.root.pivots {
		logDensity -= math.Log(g.root.At(k, p))
	}
	return logDensity, nil
}

// Mahalanobis returns the distance Δ, not its square, of x from the mean in
// standard deviations: Δ² = (x−μ)ᵀΣ⁻¹(x−μ). It takes O(n²) time, or fails with
// [ErrSingular].
func (g *Normal) Mahalanobis(x []float64) (float64, error) {
	if len(x) != g.Dim() {
		return 0, fmt.Errorf("gaussian: the point has %d coordinates but the distribution has %d", len(x), g.Dim())
	}
	if err := checkFinite("the point", x); err != nil {
		return 0, err
	}
	r, err := g.factor()
	if err != nil {
		return 0, err
	}
	if r.Rows < g.Dim() {
		return 0, fmt.Errorf("gaussian: %w (rank %d of %d), so there is no density; add noise or take a marginal", ErrSingular, r.Rows, g.Dim())
	}
	distance := floats.Norm(r.whiten(floats.SubTo(make([]float64, len(x)), x, g.mean)), 2)
	if math.IsNaN(distance) { // Only overflow can cause it.
		return math.Inf(1), nil
	}
	return distance, nil
}

func (g *Normal) at(i, j int) float64 { return g.cov[i*len(g.mean)+j] }

func checkFinite(name string, x []float64) error {
	for i, v := range x {
		if !isFinite(v) {
			return fmt.Errorf("gaussian: coordinate %d of %s is %g; it must be finite", i, name, v)
		}
	}
	return nil
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
