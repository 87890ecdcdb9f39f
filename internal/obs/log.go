package obs

import (
	"math"
	"slices"
)

// Log is the natural logarithm, which makes a normal prediction log-normal.
var Log = &Transform{
	Name: "log", Noun: "logarithm", Forward: math.Log, Inverse: math.Exp, Multiplies: true,
	Slope: func(y float64) float64 { return 1 / y },
	// Over a narrower range it is only y rescaled.
	Suits: func(y []float64) bool { return len(y) >= 5 && slices.Min(y) > 0 && slices.Max(y) > 1.25*slices.Min(y) },
	mean:  logNormalMean,
	covariance: func(a, b Normal, covariance float64) float64 {
		return logNormalMean(a) * logNormalMean(b) * math.Expm1(covariance)
	},
}

func logNormalMean(z Normal) float64 { return math.Exp(z.Mean + z.Variance/2) }
