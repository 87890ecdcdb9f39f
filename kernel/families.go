package kernel

import "github.com/ockham-gp/ockham/internal/kern/cov"

// Radial configures a kernel of the distance r, where r² = Σ((xᵢ−x′ᵢ)/lengthᵢ)²
// and two levels of a category are 1 apart. A Length that is left out is tuned
// for each column separately; a single value serves them all.
type Radial struct {
	Length, Scale Param
	On            []string
}

func (o Radial) kernel(name string, alpha Param) Kernel {
	return leaf(cov.Leaf(name), o.On, map[string]Param{"length": o.Length, "scale": o.Scale, "alpha": alpha})
}

// RBF is s² exp(−r²/2), for functions that are smooth to every order.
func RBF(o Radial) Kernel { return o.kernel("rbf", Param{}) }

// Matern12 is s² exp(−r), for functions as rough as a random walk.
func Matern12(o Radial) Kernel { return o.kernel("matern12", Param{}) }

// Matern32 is s² (1 + √3r) exp(−√3r), for functions with one derivative.
func Matern32(o Radial) Kernel { return o.kernel("matern32", Param{}) }

// Matern52 is s² (1 + √5r + 5r²/3) exp(−√5r), for functions with two
// derivatives. A regression that names no kernel starts from it.
func Matern52(o Radial) Kernel { return o.kernel("matern52", Param{}) }

// RQ is the rational quadratic s² (1 + r²/2α)^−α: a mixture of RBFs of many
// lengths, which narrows to one as alpha grows.
func RQ(alpha Param, o Radial) Kernel { return o.kernel("rq", alpha) }

// Trend configures Damped.
type Trend struct {
	Length, Damping, Scale Param
	On                     []string
}

// Damped is s² (L e^(−|x−x′|/L) − l e^(−|x−x′|/l))/(L − l) on one column: a trend
// whose slope fades over the Damping l, and whose level over the Length L. With
// a Length far beyond the data, as in
//
//	Damped(Trend{Length: Fixed(1e4), Damping: Start(2)})
//
// a forecast follows the latest slope at first and then levels off.
func Damped(o Trend) Kernel {
	return leaf(cov.Leaf(cov.DampedName), o.On, map[string]Param{"length": o.Length, "damping": o.Damping, "scale": o.Scale})
}

// Cycle configures Periodic. Length has no unit: below 1 the cycle has sharp
// features, and above 2 it is nearly a sine.
type Cycle struct {
	Period, Length, Scale Param
	On                    []string
}

// Periodic is s² exp(−2 Σᵢ sin²(π(xᵢ−x′ᵢ)/period)/length²). A Period that is
// left out is found from the periodogram.
func Periodic(o Cycle) Kernel {
	return leaf(cov.Leaf("periodic"), o.On, map[string]Param{"period": o.Period, "length": o.Length, "scale": o.Scale})
}

// Line configures Linear. A Center that is left out is held at 0.
type Line struct {
	Offset, Center, Scale Param
	On                    []string
}

// Linear is s² ((x−c)·(x′−c) + offset²): a plane with slopes of size s.
func Linear(o Line) Kernel {
	return leaf(cov.Leaf("linear"), o.On, map[string]Param{"offset": o.Offset, "center": o.Center, "scale": o.Scale})
}

// Power configures Polynomial. A Degree that is left out is 2.
type Power struct {
	Degree        int
	Offset, Scale Param
	On            []string
}

// Polynomial is s² (x·x′ + offset²)^degree.
func Polynomial(o Power) Kernel {
	return leaf(cov.Tree{Name: "polynomial", Degree: o.Degree}, o.On, map[string]Param{"offset": o.Offset, "scale": o.Scale})
}

// Constant is s²: an unknown level.
func Constant(scale Param) Kernel {
	return leaf(cov.Leaf("constant"), nil, map[string]Param{"scale": scale})
}

// White is s² for a row with itself, and 0 between two rows even at equal x.
// Unlike the model's noise it counts as part of the function.
func White(scale Param) Kernel {
	return leaf(cov.Leaf("white"), nil, map[string]Param{"scale": scale})
}

// Change configures a change point on one column.
type Change struct {
	At, Width, Scale Param
	On               []string
}

func (o Change) kernel(name string) Kernel {
	return leaf(cov.Leaf(name), o.On, map[string]Param{"at": o.At, "width": o.Width, "scale": o.Scale})
}

// After is s² σ(z) σ(z′), with z = (x − at)/width and σ the logistic function.
// Alone it is a step in the level; as a factor it switches a kernel on.
func After(o Change) Kernel { return o.kernel("after") }

// Before is After with z = (at − x)/width: as a factor it switches a kernel off.
func Before(o Change) Kernel { return o.kernel("before") }

// Levels has the parameters of [Loadings].
type Levels struct {
	// Weights is a list, in the order of the levels. If it is left out, the first is 1 and
	// the others are tuned.
	Weights, Scale Param
	On             []string
}

// Loadings is s² w w′, where w is the weight of a row's level in one category, and may be
// negative. In Product(Matern52(…), Loadings(Levels{On: []string{"site"}})) every site has
// a multiple of one function. A level that training never saw has the average weight.
func Loadings(o Levels) Kernel {
	return leaf(cov.Leaf(cov.LoadingsName), o.On, map[string]Param{"weights": o.Weights, "scale": o.Scale})
}
