package ockham

import (
	"fmt"

	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/base/opaque"
	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/model/linear"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/kernel"
)

// Model is what is assumed about the data: a mean, a kernel or a basis, and a
// likelihood. Whatever is left zero is chosen from the data. In JSON each part
// is the text that the command's flag of that name takes.
type Model struct {
	// Kernel is the covariance of the function. An automatic model chooses it; see
	// [Model.IsAutomatic]. For any other regression the default is Matérn 5/2 with a
	// length per column, or past 2,500 rows whichever Matérn the evidence favours.
	// kernel.Auto searches for trends and cycles.
	Kernel kernel.Kernel `json:"kernel,omitzero"`
	// Basis makes the model a linear one, in place of a Kernel.
	Basis basis.Basis `json:"basis,omitzero"`
	// Prior is on the weights of the Basis.
	Prior basis.Prior `json:"prior,omitzero"`
	Mean  Mean        `json:"mean,omitzero"`
	// Noise is the standard deviation of a Gaussian likelihood. Use
	// kernel.Fixed(0) for exact observations.
	Noise      kernel.Param `json:"noise,omitzero"`
	Likelihood Likelihood   `json:"likelihood,omitzero"`
	Transform  Transform    `json:"transform,omitzero"`
	Engine     Engine       `json:"engine,omitzero"`
	Tune       Tuning       `json:"tune,omitzero"`
	// Bounds are the limits of a measured target, as "LOW:HIGH". Either side may be
	// blank, and ":" says that there are none. A row on a limit is censored there.
	Bounds string `json:"bounds,omitzero"`
	// VaryingNoise, in place of a Noise, makes its size a smooth function of the inputs.
	VaryingNoise bool `json:"varying_noise,omitzero"`
}

// Validate reports the faults in a model that need no data to see.
func (m Model) Validate() error { return failed(m.spec().Validate()) }

// IsAutomatic reports whether the model names nothing but its Bounds, or the
// NegativeBinomial or Binomial likelihood. Given no known noise, the rest of such a model
// is chosen from the data: warps of the inputs; for classes the kernel too; and for a
// measured target also a transform, limits and the kind of noise. The Summary's Choices
// say what was chosen. It alone takes NaN for a gap in an input:
//
//	data, notes, err := t.Data(table.Selection{Gaps: model.IsAutomatic()})
func (m Model) IsAutomatic() bool { return m.spec().IsAutomatic() }

func (m Model) spec() fit.Spec {
	return fit.Spec{
		Kernel: treeOf(m.Kernel), Basis: specOf(m.Basis), Prior: opaque.Box[linear.Prior](m.Prior).Open(),
		Mean: model.Mean(m.Mean), Noise: opaque.Box[[]param.Value](m.Noise).Open(),
		Likelihood: string(m.Likelihood), Transform: string(m.Transform), Engine: catalog.Engine(m.Engine), Tune: string(m.Tune),
		Bounds: m.Bounds, VaryingNoise: m.VaryingNoise,
	}
}

func treeOf(k kernel.Kernel) cov.Tree { return opaque.Box[cov.Tree](k).Open() }

func specOf(b basis.Basis) feature.Spec { return opaque.Box[feature.Spec](b).Open() }

// Mean is the function's prior mean, which predictions return to far from the
// data. For regression with a kernel the default is MeanAverage.
type Mean string

// The means. The constant and the slopes have broad Gaussian priors, of ten
// times the target's spread, so their uncertainty reaches the predictions and
// their evidence compares with any other model's.
const (
	MeanZero     Mean = "zero"
	MeanAverage  Mean = "average"  // the training average, taken as known
	MeanConstant Mean = "constant" // an unknown level
	MeanLinear   Mean = "linear"   // an unknown plane
)

// MovingAverage is the centred average of window rows of a series. Past the
// data it follows its own least-squares line, with that line's uncertainty.
func MovingAverage(window int) Mean {
	return Mean(fmt.Sprintf("%s(window=%d)", model.MeanMoving, window))
}

// Likelihood is how an observation arises from the function. The default is
// Gaussian for a numeric target, or Student if an automatic model finds heavy tails, and
// a calibrated classifier for labels.
type Likelihood string

// The likelihoods.
const (
	Gaussian Likelihood = "gaussian"
	Student  Likelihood = "student" // noise with heavy tails
	Logistic Likelihood = "logistic"
	Probit   Likelihood = "probit"
	Softmax  Likelihood = "softmax"
	Poisson  Likelihood = "poisson" // counts, with the function as the log rate
	// NegativeBinomial is for counts with more spread than Poisson's. One of mean μ has
	// the variance μ + dispersion·μ², and the dispersion is tuned with the kernel.
	NegativeBinomial Likelihood = "negbin"
	// Binomial is for successes in a number of trials, which is the data's Size or else 1.
	// The function is the log odds of each.
	Binomial Likelihood = "binomial"
)

// Classifies reports whether the likelihood is one of class labels.
func (l Likelihood) Classifies() bool {
	known := obs.FindLikelihood(string(l))
	return known != nil && known.Traits().Values == obs.Labels
}

// Transform is what is done to a numeric target before it is modelled.
// Predictions and the evidence are always of the target itself.
type Transform string

// The transforms.
const (
	TransformAuto Transform = "auto" // the default: none, unless an automatic model or a kernel search finds a better
	TransformNone Transform = "none"
	TransformRoot Transform = "root" // the square root
	TransformLog  Transform = "log"  // the kernel and the noise then describe log y
)

// Tuning is how hyperparameters are chosen.
type Tuning string

// The ways of tuning.
const (
	TuneAuto     Tuning = "auto"     // the default: the evidence, with weak priors from the data
	TuneNone     Tuning = "none"     // the values as given
	TuneEvidence Tuning = "evidence" // the evidence, with only the priors that were written
	TuneLOO      Tuning = "loo"      // the leave-one-out log predictive density
	TuneNUTS     Tuning = "nuts"     // none are chosen: predictions average over their posterior
)
