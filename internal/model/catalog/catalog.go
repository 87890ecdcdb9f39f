// Package catalog is the table of engines: their names, their arguments, and the
// likelihoods that each can fit.
package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/base/memory"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/model/linear"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// Engine is a name with any arguments, as in "sparse(inducing=200)".
type Engine string

// The names. The root package documents them.
const (
	Auto         Engine = "auto"
	Exact        Engine = "exact"
	Weights      Engine = "weights"
	LeastSquares Engine = "least-squares"
	StateSpace   Engine = "statespace"
	Sparse       Engine = "sparse"
	Vecchia      Engine = "vecchia"
	Laplace      Engine = "laplace"
	EP           Engine = "ep"
	OneVsRest    Engine = "one-vs-rest"
	Calibrated   Engine = "calibrated"
	Generative   Engine = "generative"
)

// Setting is all that an engine may depend on besides its arguments.
type Setting struct {
	Likelihood obs.Likelihood
	Kernel     *cov.Kernel
	Classes    int
	// The rest is for a new fit of a linear model. A saved one has it in its state.
	Prior      linear.Prior
	KnownNoise bool
	Seed       uint64
}

type arguments = map[string]*expr.Node

type entry struct {
	name      Engine
	fits      func(obs.Likelihood) bool
	arguments []string
	// build makes the engine, or says why it cannot serve the setting.
	build func(arguments, Setting) (engine.Engine, error)
}

// entries may list a name twice, for different likelihoods.
func entries() []entry {
	labels := func(l obs.Likelihood) bool { return obs.IsSite(l) && l.Traits().Values == obs.Labels }
	return []entry{
		{Exact, obs.Adds, nil, func(arguments, Setting) (engine.Engine, error) { return exact.Engine{}, nil }},
		{Weights, obs.Adds, nil, buildWeights},
		{LeastSquares, obs.Adds, nil, buildLeastSquares},
		{StateSpace, obs.Adds, nil, buildStateSpace},
		{Sparse, obs.Adds, []string{"inducing"}, buildSparse},
		{Vecchia, obs.Adds, []string{"neighbors"}, buildVecchia},
		{Laplace, func(l obs.Likelihood) bool { return !obs.Adds(l) }, nil, buildLaplace},
		{EP, obs.IsSite, nil, buildEP},
		{Sparse, obs.IsSite, []string{"inducing"}, buildVariational},
		{OneVsRest, labels, []string{"over"}, buildOneVsRest(false)},
		{Calibrated, labels, []string{"over"}, buildOneVsRest(true)},
		{Generative, obs.ByClass, []string{"covariance"}, buildGenerative},
	}
}

// Names lists the engines that a user may choose for any of the likelihoods, or for
// any likelihood at all if none is given. Least squares is chosen by a prior.
func Names(likelihoods ...obs.Likelihood) []string {
	names := []string{string(Auto)}
	for _, e := range entries() {
		if e.name != LeastSquares && !slices.Contains(names, string(e.name)) && (likelihoods == nil || slices.ContainsFunc(likelihoods, e.fits)) {
			names = append(names, string(e.name))
		}
	}
	return names
}

// parse returns an empty name for the automatic choice.
func (e Engine) parse() (name Engine, given arguments, err error) {
	names, accepted := []string{string(Auto)}, map[string][]string{}
	for _, known := range entries() {
		if e == known.name || e == "" {
			return e, nil, nil
		}
		own := string(known.name)
		if accepted[own] = append(accepted[own], known.arguments...); !slices.Contains(names, own) {
			names = append(names, own)
		}
	}
	var choice int
	node, err := expr.Parse(string(e))
	if err == nil {
		choice, err = node.Choice("engine", names...)
	}
	if err == nil {
		given, err = node.Arguments(1, accepted[names[choice]]...)
	}
	if err != nil || choice == 0 {
		return "", nil, inEngine(err)
	}
	return Engine(names[choice]), given, nil
}

func inEngine(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("engine: %w", err)
}

// Check reports an unknown name or argument.
func (e Engine) Check() error {
	_, _, err := e.parse()
	return err
}

// Name is a valid engine's name without its arguments, and empty for auto.
func (e Engine) Name() Engine {
	name, _, _ := e.parse()
	return name
}

// Is reports whether the engine has one of the names.
func (e Engine) Is(names ...Engine) bool { return slices.Contains(names, e.Name()) }

// With writes an argument after a name.
func (e Engine) With(argument string, value any) Engine {
	return Engine(fmt.Sprintf("%s(%s=%v)", e, argument, value))
}

// Build makes the engine, or says why it cannot serve.
func (e Engine) Build(s Setting) (engine.Engine, error) {
	name, given, err := e.parse()
	if err != nil {
		return nil, err
	}
	for _, known := range entries() {
		if known.name == name && known.fits(s.Likelihood) {
			return known.build(given, s)
		}
	}
	cause, choices := fmt.Sprintf("does not work with the %s likelihood;", s.Likelihood.Traits().Name), Names(s.Likelihood)
	if obs.Adds(s.Likelihood) {
		cause = "is for classes or counts; say that the target is one, with a likelihood such as probit or poisson, or"
	} else if s.Classes > 0 && e.Is(Exact, Weights, LeastSquares, StateSpace, Vecchia) {
		cause, choices = "is for a measured target, and this one holds classes;", Names(s.Likelihood, obs.Multinomial{})
	}
	return nil, fmt.Errorf("engine %s %s choose from: %s", e, cause, strings.Join(choices, ", "))
}

// CheckMemory refuses at once what would be killed later.
func (e Engine) CheckMemory(method engine.Engine, k *cov.Function, rows engine.Rows) error {
	if need, limit := method.Memory(k, rows), memory.Limit(); need > limit {
		return fault.TooLarge("engine %s needs %s of memory for %d rows, and %s is available; use fewer rows, or a lighter engine such as auto or sparse",
			e, memory.Format(need), len(rows.Y), memory.Format(limit))
	}
	return nil
}
