package param

import (
	"errors"
	"math"
)

// Family is a shape of prior.
type Family int

// The families, with the meanings of A and B.
const (
	Flat       Family = iota // no prior
	LogNormal                // median, and the standard deviation of the logarithm
	Normal                   // mean and standard deviation
	LogUniform               // lowest and highest value
)

var (
	familyNames     = []string{Flat: "", LogNormal: "lognormal", Normal: "normal", LogUniform: "loguniform"}
	familyArguments = [][]string{LogNormal: {"median", "sigma"}, Normal: {"mean", "sd"}, LogUniform: {"low", "high"}}
)

// Prior is a belief about one parameter. The zero Prior is flat.
type Prior struct {
	Family Family
	A, B   float64
}

func (p Prior) check() error {
	switch {
	case !(p.B > 0) || math.IsInf(p.B, 0):
		return errors.New("a prior's second number must be positive")
	case p.Family != Normal && !(p.A > 0):
		return errors.New("this prior's first number must be positive")
	case p.Family == LogUniform && p.B <= p.A:
		return errors.New("loguniform needs low < high; use fixed(…) for one value")
	}
	return nil
}

// Centre is the prior's median.
func (p Prior) Centre() float64 {
	if p.Family == LogUniform {
		return math.Sqrt(p.A) * math.Sqrt(p.B)
	}
	return p.A
}

// reach is the interval outside which the prior has no mass worth visiting.
func (p Prior) reach() (low, high float64) {
	const deviations = 6
	switch p.Family {
	case LogNormal:
		factor := math.Exp(min(deviations*p.B, 100))
		return p.A / factor, p.A * factor
	case Normal:
		return p.A - deviations*p.B, p.A + deviations*p.B
	}
	return p.A, p.B
}

// LogDensity returns the log density, up to a constant, and its slope in the
// parameter's coordinate: the value itself for a location, else its logarithm.
// Taking the density in that coordinate makes a lognormal peak at its median,
// and lets maximising and sampling share one function.
func (p Prior) LogDensity(v float64, location bool) (density, slope float64) {
	switch p.Family {
	case Flat:
		return 0, 0
	case Normal:
		z := (v - p.A) / p.B
		if location {
			return -z * z / 2, -z / p.B
		}
		return math.Log(v/p.A) - z*z/2, 1 - z*v/p.B
	case LogNormal:
		z := math.Log(v/p.A) / p.B
		density, slope = -z*z/2, -z/p.B
	}
	if location {
		return density - math.Log(v/p.A), (slope - 1) / v
	}
	return density, slope
}

// Curvature is minus the second derivative of LogDensity, near the centre.
func (p Prior) Curvature(location bool) float64 {
	switch {
	case p.Family == Flat || p.Family == LogUniform:
		return 0
	case p.Family == LogNormal && location:
		return 1 / (p.A * p.A * p.B * p.B)
	case p.Family == Normal && !location:
		return 1 + p.A*p.A/(p.B*p.B)
	}
	return 1 / (p.B * p.B)
}
