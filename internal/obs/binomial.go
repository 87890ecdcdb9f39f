package obs

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Binomial is the number of successes in some trials, each with the chance σ(f).
type Binomial struct{ trials float64 }

// logit takes a chance to its log odds.
var logit = &Transform{
	Name: "logit", Noun: "log odds", Inverse: sigmoid,
	Forward: func(p float64) float64 { return math.Log(p / (1 - p)) },
	Slope:   func(p float64) float64 { return 1 / (p * (1 - p)) },
	mean: func(z Normal) float64 {
		_, p := Probabilities(Logistic{}, z.Mean, z.Variance)
		return p
	},
}

// Traits implements Likelihood.
func (Binomial) Traits() Traits { return Traits{"binomial", Counts, logit, Trials} }

// Size implements Sized.
func (b Binomial) Size() float64 { return cmp.Or(b.trials, 1) }

// WithSize implements Sized.
func (Binomial) WithSize(size float64) Likelihood { return Binomial{size} }

// Typical implements Likelihood. Half a trial each way keeps the level finite.
func (b Binomial) Typical(y []float64, _ int) (level, spread float64) {
	successes := floats.Sum(y)
	return math.Log((successes + 0.5) / (max(0, b.Size()*float64(len(y))-successes) + 0.5)), 1
}

func (b Binomial) normalised(y float64, e Expansion) Expansion {
	e.Log -= logBeta(y+1, b.Size()-y+1) + math.Log1p(b.Size())
	return e
}

// At implements Site.
func (b Binomial) At(y, f float64) Expansion { return b.normalised(y, beta{y, b.Size() - y}.at(f)) }

// Tilted implements Site.
func (b Binomial) Tilted(y, mean, variance float64) Expansion {
	return b.normalised(y, beta{y, b.Size() - y}.tilted(mean, variance))
}

// Moments implements Numeric. They are worked out for the rarer outcome, which has the
// digits. The slope of its average chance is the average of σ(1 − σ).
func (b Binomial) Moments(f Normal) (mean, variance float64) {
	n, rarer := b.Size(), Logistic{}.Tilted(1, -math.Abs(f.Mean), f.Variance)
	p := math.Exp(rarer.Log)
	if mean = n * p; f.Mean > 0 {
		mean = n - mean
	}
	return mean, n * p * (rarer.Slope + n*max(0, 1-rarer.Slope-p))
}

// LogDensity implements Numeric.
func (b Binomial) LogDensity(y float64, f Normal) float64 {
	if y > b.Size() {
		return math.Inf(-1)
	}
	return b.Tilted(y, f.Mean, f.Variance).Log
}

// CDF implements Numeric.
func (b Binomial) CDF(k float64, f Normal) float64 {
	switch k = math.Floor(k); {
	case k < 0:
		return 0
	case k >= b.Size():
		return 1
	}
	return beta{k + 1, b.Size() - k}.exceeds(f)
}

// Draw implements Numeric.
func (b Binomial) Draw(f float64, source rand.Source) float64 {
	return distuv.Binomial{N: b.Size(), P: sigmoid(f), Src: source}.Rand()
}
