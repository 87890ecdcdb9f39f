package obs

import "math"

// Root is the square root, under which a variance that grows as the level does is even.
var Root = &Transform{
	Name: "root", Noun: "square root", Forward: math.Sqrt,
	Inverse: func(z float64) float64 { return z * math.Abs(z) },
	Slope:   func(y float64) float64 { return 0.5 / math.Sqrt(y) },
	Floored: true,
}
