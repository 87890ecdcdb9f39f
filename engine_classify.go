package ockham

import (
	"fmt"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/ep"
	"github.com/ockham-gp/ockham/internal/engine/generative"
	"github.com/ockham-gp/ockham/internal/engine/glm"
	"github.com/ockham-gp/ockham/internal/engine/laplace"
	"github.com/ockham-gp/ockham/internal/engine/onevsrest"
	"github.com/ockham-gp/ockham/internal/engine/softmax"
	"github.com/ockham-gp/ockham/internal/engine/variational"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// The engines for classes and counts. The sparse engine serves them too.
const (
	// EngineLaplace is the Gaussian at the posterior's mode. On a basis it works
	// with the weights, in time linear in the rows.
	EngineLaplace Engine = "laplace"
	// EngineEP is expectation propagation, which is slower than EngineLaplace and
	// much more accurate where classes are well separated.
	EngineEP Engine = "ep"
	// EngineOneVsRest normalises a two-class model of each class. They are fitted
	// by EngineEP, or as in "one-vs-rest(over=laplace)".
	EngineOneVsRest Engine = "one-vs-rest"
	// EngineCalibrated is EngineOneVsRest with a correction fitted to its
	// leave-one-out predictions. It is the default classifier.
	EngineCalibrated Engine = "calibrated"
	// EngineGenerative is a Gaussian density of the inputs in each class, each with
	// its own covariance, or as in "generative(covariance=shared)".
	EngineGenerative Engine = "generative"
)

// classifierInducing is fewer points than regression has, since a label says
// less than a number does and each fit takes several passes.
const classifierInducing = 256

// single returns the likelihood of one latent function, or nil for the softmax.
func (l Likelihood) single() obs.Likelihood {
	return map[Likelihood]obs.Likelihood{Logistic: obs.Logistic{}, Probit: obs.Probit{}, Poisson: obs.Poisson{}}[l]
}

func classifierEngines() []engineKind {
	labels, single := []Likelihood{Logistic, Probit}, []Likelihood{Logistic, Probit, Poisson}
	return []engineKind{
		{string(EngineLaplace), []Likelihood{Logistic, Probit, Poisson, Softmax}, nil, buildLaplace},
		{string(EngineEP), single, nil, func(_ map[string]*expr.Node, s engineSetting) (engine.Engine, error) {
			return ep.Engine{Likelihood: s.likelihood.single()}, s.checkOneFunction()
		}},
		{string(EngineSparse), single, []string{"inducing"}, buildVariational},
		{string(EngineOneVsRest), labels, []string{"over"}, buildOneVsRest(false)},
		{string(EngineCalibrated), labels, []string{"over"}, buildOneVsRest(true)},
		{string(EngineGenerative), []Likelihood{Softmax}, []string{"covariance"}, buildGenerative},
	}
}

func (s engineSetting) checkOneFunction() error {
	if s.classes > 2 && s.likelihood != Softmax {
		return fmt.Errorf("the %s likelihood tells two classes apart, and there are %d; use softmax, or the one-vs-rest engine", s.likelihood, s.classes)
	}
	return nil
}

func buildLaplace(_ map[string]*expr.Node, s engineSetting) (engine.Engine, error) {
	// Past this many weights, function space is cheaper for any rows that fit in memory.
	const mostWeights = 4096
	functions := 1
	if s.likelihood == Softmax {
		functions = s.classes
	}
	if features, ok := s.kernel.At(param.Starts(s.kernel.Slots)).Features(); ok && functions*len(features.SD) <= mostWeights {
		return glm.Engine{Likelihood: s.likelihood.single()}, s.checkOneFunction()
	}
	if s.likelihood == Softmax {
		return softmax.Engine{}, nil
	}
	return laplace.Engine{Likelihood: s.likelihood.single()}, s.checkOneFunction()
}

func buildVariational(arguments map[string]*expr.Node, s engineSetting) (engine.Engine, error) {
	e := variational.Engine{Likelihood: s.likelihood.single(), Inducing: classifierInducing}
	if count := arguments["inducing"]; count != nil {
		var err error
		if e.Inducing, err = count.Int(1, 20_000); err != nil {
			return nil, fmt.Errorf("engine: %w", err)
		}
	}
	return e, s.checkOneFunction()
}

func buildOneVsRest(calibrate bool) func(map[string]*expr.Node, engineSetting) (engine.Engine, error) {
	return func(arguments map[string]*expr.Node, s engineSetting) (engine.Engine, error) {
		e := onevsrest.Engine{Binary: ep.Engine{Likelihood: s.likelihood.single()}, Likelihood: s.likelihood.single(), Calibrate: calibrate}
		over := arguments["over"]
		if over == nil {
			return e, nil
		}
		members := classifierEngines()[:3]
		choice, err := over.Choice("two-class engine", members[0].name, members[1].name, members[2].name)
		if err == nil {
			arguments, err = over.Arguments(len(members[choice].arguments), members[choice].arguments...)
		}
		if err != nil {
			return nil, fmt.Errorf("engine: %w", err)
		}
		s.classes = 2
		e.Binary, err = members[choice].build(arguments, s)
		return e, err
	}
}

func buildGenerative(arguments map[string]*expr.Node, _ engineSetting) (engine.Engine, error) {
	if arguments["covariance"] == nil {
		return generative.Engine{}, nil
	}
	choice, err := arguments["covariance"].Choice("covariance", "separate", "shared")
	if err != nil {
		return nil, fmt.Errorf("engine: %w", err)
	}
	return generative.Engine{Shared: choice == 1}, nil
}
