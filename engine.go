package ockham

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ockham-gp/ockham/internal/base/memory"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// Engine is a method of inference, with any settings, as the command line
// writes it. The summary always names the one that was used.
type Engine string

// The engines that need no more than a kernel and Gaussian noise.
const (
	EngineAuto  Engine = "auto"  // the default: exact where that is affordable
	EngineExact Engine = "exact" // dense: O(n³) time and O(n²) memory
)

// engineKind is an entry in the table of engines.
type engineKind struct {
	name        string
	likelihoods []Likelihood
	arguments   []string
	// build makes the engine, or says why it cannot serve the kernel.
	build func(arguments map[string]*expr.Node, s engineSetting) (engine.Engine, error)
}

// engineSetting is all that an engine may depend on besides its arguments. A
// loaded model has the same as the model that was saved.
type engineSetting struct {
	likelihood Likelihood
	kernel     *cov.Kernel
	classes    int
}

// engineKinds may list a name twice, for different likelihoods.
var engineKinds = sync.OnceValue(func() []engineKind {
	dense := engineKind{
		name: string(EngineExact), likelihoods: []Likelihood{Gaussian},
		build: func(map[string]*expr.Node, engineSetting) (engine.Engine, error) { return exact.Engine{}, nil },
	}
	return slices.Concat([]engineKind{dense}, linearEngines(), scalableEngines(), classifierEngines())
})

// engineCall is an Engine parsed. Its name is empty for the automatic choice.
type engineCall struct {
	name      string
	arguments map[string]*expr.Node
}

func (e Engine) parse() (engineCall, error) {
	if e == "" {
		return engineCall{}, nil
	}
	if slices.ContainsFunc(engineKinds(), func(kind engineKind) bool { return kind.name == string(e) }) {
		return engineCall{name: string(e)}, nil
	}
	names, accepted := []string{string(EngineAuto)}, map[string][]string{}
	for _, kind := range engineKinds() {
		if accepted[kind.name] = append(accepted[kind.name], kind.arguments...); !slices.Contains(names, kind.name) {
			names = append(names, kind.name)
		}
	}
	var call engineCall
	var choice int
	node, err := expr.Parse(string(e))
	if err == nil {
		choice, err = node.Choice("engine", names...)
	}
	if err == nil {
		call.arguments, err = node.Arguments(1, accepted[names[choice]]...)
	}
	if err != nil {
		return engineCall{}, fmt.Errorf("engine: %w", err)
	}
	if choice > 0 {
		call.name = names[choice]
	}
	return call, nil
}

// name is a valid engine's name without its settings, and empty for auto.
func (e Engine) name() string {
	call, _ := e.parse()
	return call.name
}

func (e Engine) build(s engineSetting) (engine.Engine, error) {
	call, err := e.parse()
	if err != nil {
		return nil, err
	}
	var suitable []string
	for _, kind := range engineKinds() {
		if !slices.Contains(kind.likelihoods, s.likelihood) {
			continue
		}
		if kind.name == call.name {
			return kind.build(call.arguments, s)
		}
		if kind.name != string(EngineLeastSquares) { // which only a prior can choose
			suitable = append(suitable, kind.name)
		}
	}
	fault := fmt.Sprintf("does not work with the %s likelihood;", s.likelihood)
	if s.likelihood == Gaussian {
		fault = "is for classes or counts; say that the target is one, with a likelihood such as probit or poisson, or"
	} else if s.classes > 0 && !slices.ContainsFunc(classifierEngines(), func(kind engineKind) bool { return kind.name == call.name }) {
		fault = "is for a measured target, and this one holds classes;"
	}
	return nil, fmt.Errorf("engine %s %s choose from: auto, %s", e, fault, strings.Join(suitable, ", "))
}

// checkMemory refuses at once what would be killed later.
func checkMemory(name Engine, need int64, rows int) error {
	if limit := memory.Limit(); need > limit {
		return fmt.Errorf("engine %s needs %s of memory for %d rows, and %s is available; use fewer rows, or a lighter engine such as auto or sparse",
			name, memory.Format(need), rows, memory.Format(limit))
	}
	return nil
}
