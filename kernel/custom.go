package kernel

import (
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
)

// Definition is a kernel of your own. It is tuned, combined, printed and saved
// like a built-in one; to parse or load it, pass the same Definition.
type Definition struct {
	// Name is lower-case letters, digits and _. In text the kernel is own.NAME, so
	// no built-in one, now or later, can be taken for it.
	Name string
	// Parameters names Func's hyperparameters, which are positive and start at
	// 1 unless given. Every kernel also has "scale", and Func is multiplied by
	// its square.
	Parameters []string
	// Func is the covariance between inputs a and b. It must be symmetric,
	// positive semi-definite and safe to call from several goroutines, and must
	// neither change nor keep its arguments. Its derivatives are taken by
	// central differences.
	Func func(a, b, parameters []float64) float64
}

func (d Definition) custom() *cov.Custom {
	return &cov.Custom{Name: d.Name, Parameters: slices.Clone(d.Parameters), Func: d.Func}
}

// Own configures Custom.
type Own struct {
	// Parameters are in the Definition's order; those missing are left out.
	Parameters []Param
	Scale      Param
	On         []string
}

// Custom is s² times the definition's function.
func Custom(d Definition, o Own) Kernel {
	params := map[string]Param{"scale": o.Scale}
	for i, name := range d.Parameters[:min(len(d.Parameters), len(o.Parameters))] {
		params[name] = o.Parameters[i]
	}
	return leaf(d.custom().Leaf(), o.On, params)
}
