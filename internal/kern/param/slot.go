package param

import "math"

// Role tells what a parameter does, for those who choose starts and write
// warnings.
type Role int

// The roles.
const (
	Shape     Role = iota // none of the others
	Amplitude             // a standard deviation of the function
	Noise                 // the standard deviation of the noise
	Length                // a distance over which the function varies
	Period                // the length of a cycle
	Location              // a place on an input's axis; any sign
)

// Slot is one entry of a model's hyperparameter vector θ.
//
// Every gradient in this project is taken in the slot's coordinate: θ itself
// for a Location, and log θ for the rest.
type Slot struct {
	Name   string
	Role   Role
	Column int // the input that it alone belongs to, or -1

	Start, Lower, Upper float64
	Fixed               bool    // held at Start
	Given               bool    // Start came from the user, not from the data
	Typical             float64 // of a magnitude: the start that the data suggests
	Extent              float64 // of a Period: the range of its column

	Prior Prior // the user's
	Weak  Prior // ours, for when the user wrote none
}

// Magnitude returns a slot for a positive parameter that is expected near
// typical, give or take a factor of e^sigma, and allowed within a factor of
// reach.
func Magnitude(role Role, typical, sigma, reach float64) Slot {
	return Slot{
		Role: role, Column: -1, Start: typical, Typical: typical, Lower: typical / reach, Upper: typical * reach,
		Weak: Prior{LogNormal, typical, sigma},
	}
}

// NoiseSlot returns the slot of the noise for a target of the given spread.
func NoiseSlot(spread float64) Slot {
	// The floor keeps K + σ²I factorable in double precision on noiseless data.
	const floor = 1e-5
	s := Magnitude(Noise, 0.2*spread, 2.5, 50)
	s.Name, s.Lower = "noise", floor*spread
	return s
}

// IsNoise reports whether the slot is the standard deviation of additive noise.
func (s Slot) IsNoise() bool { return s.Role == Noise }

// With returns the slot as the user's value overrides it. Bounds that came
// from the data give way to whatever the user said.
func (s Slot) With(v Value) Slot {
	if !v.Given() {
		return s
	}
	s.Start, s.Given = v.Initial(), true
	if v.Kind == Fixed || s.Start == 0 && s.Role != Location {
		s.Fixed = true
		return s
	}
	s.Weak.A = s.Start
	if s.Role == Location {
		s.Lower, s.Upper = min(s.Lower, s.Start-s.Weak.B), max(s.Upper, s.Start+s.Weak.B)
	} else if s.Role != Period || s.Start < s.Lower || s.Start > s.Upper {
		s.Lower, s.Upper = min(s.Lower, s.Start/10), max(s.Upper, s.Start*10)
	}
	if v.Kind == Believe {
		s.Prior = v.Prior
		low, high := v.Prior.reach()
		if low > 0 || s.Role == Location {
			s.Lower = low
		}
		s.Upper = high
	}
	return s
}

// Belief is the prior in force, with or without our weak ones.
func (s Slot) Belief(weak bool) Prior {
	if s.Prior.Family == Flat && weak {
		return s.Weak
	}
	return s.Prior
}

// Position maps a value to the line that the tuner walks: zero at the start,
// and the same whatever the data's units.
func (s Slot) Position(v float64) float64 {
	if s.Role == Location {
		return (v - s.Start) / s.Stride()
	}
	return math.Log(v/s.Start) / s.Stride()
}

// At is the inverse of Position.
func (s Slot) At(position float64) float64 {
	if s.Role == Location {
		return s.Start + position*s.Stride()
	}
	return s.Start * math.Exp(position*s.Stride())
}

// Stride is the change of coordinate per unit of position: a large step, but
// not an absurd one.
func (s Slot) Stride() float64 {
	switch s.Role {
	case Location:
		return s.Weak.B
	case Period: // slips the cycle by a quarter turn across the data
		return min(1, s.Start/(4*s.Extent))
	}
	return 1
}

// Starts returns the starting θ.
func Starts(slots []Slot) []float64 {
	theta := make([]float64, len(slots))
	for i, s := range slots {
		theta[i] = s.Start
	}
	return theta
}
