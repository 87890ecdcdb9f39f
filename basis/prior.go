package basis

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/gaussian"
	"github.com/ockham-gp/ockham/internal/base/opaque"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model/linear"
	"github.com/ockham-gp/ockham/kernel"
)

// Prior is what is assumed of a basis's weights. It is immutable.
//
// A number that you give applies to every weight, the constant's too, in the
// basis exactly as written. Without one the prior applies to a standardized
// basis, so that neither units nor a distant origin change the answer. Weights
// are reported as written either way.
//
// The zero Prior is Normal with its sd left out.
type Prior opaque.Box[linear.Prior]

func (p Prior) open() linear.Prior { return opaque.Box[linear.Prior](p).Open() }

func prior(p linear.Prior) Prior { return Prior(opaque.Wrap(p)) }

// Normal gives the weights independent priors N(0, sd²). The sd is tuned like any
// other hyperparameter unless it is kernel.Fixed. Several values are one for each
// weight, with one for all the levels of a category.
func Normal(sd kernel.Param) Prior {
	return prior(linear.Prior{SD: opaque.Box[[]param.Value](sd).Open()})
}

// Multivariate is any normal prior N(m₀, S₀), with a dimension for each weight: an
// earlier fit's posterior, for example. It is not tuned.
func Multivariate(g *gaussian.Normal) Prior {
	covariance := mat.DenseCopyOf(g.Covariance()).RawMatrix().Data
	return prior(linear.Prior{Mean: g.Mean(), Covariance: slices.Collect(slices.Chunk(covariance, g.Dim()))})
}

// ARD tunes an sd for each weight: automatic relevance determination. The
// evidence drives those of useless functions to zero.
func ARD() Prior { return prior(linear.Prior{Kind: linear.ARD}) }

// Flat is least squares, with standard errors, and the noise from n − p degrees of
// freedom. A category's first level is the reference, with weight 0. Collinear
// columns are an error that names them.
func Flat() Prior { return prior(linear.Prior{Kind: linear.Flat}) }

// Penalty configures an estimate that minimises ½Σr² + (λ/2)Σ|w|^q. Like least
// squares it has no evidence.
type Penalty struct {
	// Lambda is given as in new(0.5), and a λ of 0 is Flat. If nil it is chosen by
	// cross-validation; the penalty then falls on functions scaled to unit
	// variance, and spares the constant.
	Lambda *float64
}

func (o Penalty) prior(p linear.Prior) Prior {
	if o.Lambda != nil {
		if p.Lambda = *o.Lambda; p.Lambda == 0 {
			return Flat()
		}
	}
	return prior(p)
}

// Ridge is the penalty with q = 2.
func Ridge(o Penalty) Prior { return o.prior(linear.Prior{Kind: linear.Ridge}) }

// Lasso is the penalty with q = 1, which sets some weights to exactly zero.
func Lasso(o Penalty) Prior { return o.prior(linear.Prior{Kind: linear.Lasso}) }

// Lq is the penalty for any q from 0.05 to 10. Below 1 it is not convex, and the
// estimate is the better of two local minima.
func Lq(q float64, o Penalty) Prior { return o.prior(linear.Prior{Kind: linear.Lq, Q: q}) }

// ParsePrior reads a prior: normal, normal(sd=2), normal(mean=[…], sd=…),
// normal(mean=[…], covariance=[[…], …]), ard, flat, ridge(lambda=…),
// lasso(lambda=…) or lq(lambda=…, q=…). A lambda of 0 is flat.
func ParsePrior(text string) (Prior, error) {
	p, err := linear.ParsePrior(text)
	return prior(p), err
}

// String writes the prior so that ParsePrior reads it back exactly.
func (p Prior) String() string { return p.open().Format(-1) }

// Rounded writes the prior for people, to the given significant digits.
func (p Prior) Rounded(digits int) string { return p.open().Format(max(1, digits)) }

// MarshalText is String, so that a Prior is a string in JSON and the like.
func (p Prior) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText is ParsePrior, and reads empty text as the zero Prior.
func (p *Prior) UnmarshalText(text []byte) error { return opaque.Unmarshal(p, text, ParsePrior) }

// Kernel returns the basis with its prior as the kernel Σ sdⱼ² φⱼ(x) φⱼ(x′), to be
// added to or multiplied by others. Only Normal and ARD are kernels.
//
// kernel.Parse knows only the built-in bases. Make the kernel of a Custom basis
// here, and load its saved model with the Definition in ockham.LoadOptions.
func (b Basis) Kernel(p Prior) (kernel.Kernel, error) {
	if open := p.open(); open.IsPoint() || open.IsGeneral() {
		return kernel.Kernel{}, errors.New("basis: only a prior of independent normals around zero makes a kernel; use Normal or ARD")
	}
	return kernel.Kernel(opaque.Wrap(p.open().Leaf(b.spec()))), nil
}
