// Package linear turns a basis and a prior on its weights into a kernel and an
// engine, and reads the weights back out of a posterior.
package linear

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine/weights"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// Kind is a family of priors.
type Kind int

// The kinds. Those from Flat on give point estimates.
const (
	Normal Kind = iota
	ARD
	Flat
	Ridge
	Lasso
	Lq
)

var (
	kindNames     = []string{"normal", "ard", "flat", "ridge", "lasso", "lq"}
	kindArguments = [][]string{{"sd", "mean", "covariance"}, nil, nil, {"lambda"}, {"lambda"}, {"lambda", "q"}}
)

// Prior is what is assumed of a basis's weights. The zero Prior is a normal one
// whose width comes from the data.
type Prior struct {
	Kind       Kind
	SD         []param.Value // one for all the weights, or one for each
	Mean       []float64
	Covariance [][]float64
	Lambda     float64 // 0 leaves it to cross-validation
	Q          float64 // of Lq
}

// IsPoint reports whether the prior asks for a point estimate.
func (p Prior) IsPoint() bool { return p.Kind >= Flat }

// IsGeneral reports whether the prior has a mean or correlations, which a kernel
// cannot express.
func (p Prior) IsGeneral() bool { return p.Mean != nil || p.Covariance != nil }

// IsStandard reports whether the prior states no number in the weights' units,
// and so applies to the basis in its standard form.
func (p Prior) IsStandard() bool {
	return !p.IsGeneral() && p.Lambda == 0 && !slices.ContainsFunc(p.SD, param.Value.Given)
}

// Power is q in the penalty |w|^q, or 0 where there is none.
func (p Prior) Power() float64 { return map[Kind]float64{Ridge: 2, Lasso: 1, Lq: p.Q}[p.Kind] }

// Check rejects numbers that make no prior.
func (p Prior) Check() error {
	const leastQ, mostQ = 0.05, 10
	switch {
	case !(p.Lambda >= 0) || math.IsInf(p.Lambda, 0):
		return fmt.Errorf("lambda is %g; give a positive number, or leave it out", p.Lambda)
	case p.Kind == Lq && !(p.Q >= leastQ && p.Q <= mostQ):
		return fmt.Errorf("lq needs a q from %g to %d, as in lq(q=1.5)", leastQ, mostQ)
	case p.Covariance != nil && p.SD != nil:
		return errors.New("give sd or covariance, not both")
	case p.Mean != nil && p.Covariance == nil && !slices.ContainsFunc(p.SD, param.Value.Given):
		return errors.New("a prior with a mean needs its sd or covariance too")
	}
	_, err := p.General()
	return err
}

// General returns the mean and correlations, or nil if there are none.
func (p Prior) General() (*weights.Prior, error) {
	if !p.IsGeneral() {
		return nil, nil
	}
	n := max(len(p.Mean), len(p.Covariance))
	if n == 0 || n > feature.MaxFeatures || p.Mean != nil && len(p.Mean) != n || p.Covariance != nil && len(p.Covariance) != n {
		return nil, errors.New("the mean needs a value for each weight, and the covariance a row")
	}
	mean, covariance := make([]float64, n), mat.NewSymDense(n, nil)
	copy(mean, p.Mean)
	for i := range n {
		covariance.SetSym(i, i, 1)
	}
	for i, row := range p.Covariance {
		if len(row) != n {
			return nil, fmt.Errorf("row %d of the covariance has %d values; give it %d", i+1, len(row), n)
		}
	}
	for i, row := range p.Covariance {
		for j, v := range row[:i+1] {
			if covariance.SetSym(i, j, v); math.Abs(v-p.Covariance[j][i]) > 1e-12*math.Abs(v) {
				return nil, fmt.Errorf("the covariance differs between row %d, column %d and its mirror image; make it symmetric", i+1, j+1)
			}
		}
	}
	return weights.NewPrior(mean, covariance)
}

// Leaf returns the basis as a kernel. For a general prior or a point estimate it
// holds only the features, and the engine does the rest.
func (p Prior) Leaf(spec feature.Spec) cov.Tree {
	b, scale := cov.Basis{Spec: spec, ARD: p.Kind == ARD}, p.SD
	if p.IsPoint() || p.Covariance != nil {
		scale = []param.Value{{Kind: param.Fixed, Number: 1}}
	}
	if p.IsPoint() && p.IsStandard() {
		if b.Scaling.Mode = feature.Standard; p.Kind != Flat && p.Power() <= 1 {
			b.Scaling.Mode = feature.Sparse
		}
	}
	return cov.BasisLeaf(b).Set("scale", scale...)
}

// ParsePrior reads a prior.
func ParsePrior(text string) (Prior, error) {
	n, err := expr.Parse(text)
	if err != nil {
		return Prior{}, err
	}
	kind, err := n.Choice("prior", kindNames...)
	if err != nil {
		return Prior{}, err
	}
	p := Prior{Kind: Kind(kind)}
	arguments, err := n.Arguments(1, kindArguments[kind]...)
	if err != nil {
		return Prior{}, err
	}
	for _, name := range kindArguments[kind] {
		if argument := arguments[name]; argument != nil {
			if err := p.set(name, argument); err != nil {
				return Prior{}, err
			}
		}
	}
	if err := p.Check(); err != nil {
		return Prior{}, n.Errorf("%v", err)
	}
	if arguments["lambda"] != nil && p.Lambda == 0 {
		return Prior{Kind: Flat}, nil
	}
	return p, nil
}

func (p *Prior) set(name string, argument *expr.Node) (err error) {
	switch name {
	case "lambda":
		p.Lambda, err = argument.Float()
	case "q":
		p.Q, err = argument.Float()
	case "mean":
		p.Mean, err = feature.ParseList(argument)
	case "covariance":
		p.Covariance = make([][]float64, len(argument.Elements()))
		for i := 0; i < len(p.Covariance) && err == nil; i++ {
			p.Covariance[i], err = feature.ParseList(argument.Elements()[i])
		}
	case "sd":
		p.SD, err = cov.ParseWeightScale(argument)
	}
	return err
}

// Format writes the prior so that ParsePrior reads it back: exactly for
// digits = −1, else rounded.
func (p Prior) Format(digits int) string {
	var parts []string
	if p.Mean != nil {
		parts = append(parts, "mean="+feature.FormatList(p.Mean, digits))
	}
	if p.SD != nil {
		parts = append(parts, "sd="+cov.FormatWeightScale(p.SD, digits))
	}
	if p.Covariance != nil {
		parts = append(parts, "covariance="+feature.FormatLists(p.Covariance, digits))
	}
	if p.Lambda != 0 {
		parts = append(parts, "lambda="+expr.FormatNumber(p.Lambda, digits))
	}
	if p.Kind == Lq {
		parts = append(parts, "q="+expr.FormatNumber(p.Q, digits))
	}
	if parts == nil {
		return kindNames[p.Kind]
	}
	return kindNames[p.Kind] + "(" + strings.Join(parts, ", ") + ")"
}
