package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/inducing"
	"github.com/ockham-gp/ockham/internal/engine/ep"
	"github.com/ockham-gp/ockham/internal/engine/generative"
	"github.com/ockham-gp/ockham/internal/engine/glm"
	"github.com/ockham-gp/ockham/internal/engine/laplace"
	"github.com/ockham-gp/ockham/internal/engine/onevsrest"
	"github.com/ockham-gp/ockham/internal/engine/penalized"
	"github.com/ockham-gp/ockham/internal/engine/softmax"
	"github.com/ockham-gp/ockham/internal/engine/sparse"
	"github.com/ockham-gp/ockham/internal/engine/statespace"
	"github.com/ockham-gp/ockham/internal/engine/variational"
	"github.com/ockham-gp/ockham/internal/engine/vecchia"
	"github.com/ockham-gp/ockham/internal/engine/weights"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

func buildWeights(_ arguments, s Setting) (engine.Engine, error) {
	prior, err := s.Prior.General()
	return weights.Engine{Prior: prior}, err
}

func buildLeastSquares(_ arguments, s Setting) (engine.Engine, error) {
	return penalized.Engine{Q: s.Prior.Power(), Lambda: s.Prior.Lambda, KnownNoise: s.KnownNoise, Seed: s.Seed}, nil
}

func buildStateSpace(_ arguments, s Setting) (engine.Engine, error) {
	_, err := statespace.Size(s.Kernel.Start())
	return statespace.Engine{}, err
}

func buildSparse(given arguments, _ Setting) (engine.Engine, error) {
	count, err := size(given["inducing"], inducing.DefaultCount, 100_000)
	return sparse.Engine{Inducing: count}, err
}

func buildVecchia(given arguments, _ Setting) (engine.Engine, error) {
	count, err := size(given["neighbors"], vecchia.DefaultNeighbors, 100_000)
	return vecchia.Engine{Neighbors: count}, err
}

// size reads an argument that may be left out.
func size(node *expr.Node, usual, most int) (int, error) {
	if node == nil {
		return usual, nil
	}
	count, err := node.Int(1, most)
	return count, inEngine(err)
}

// site returns the likelihood of the one latent function, or nil if each class has one.
func (s Setting) site() (obs.Site, error) {
	l, ok := s.Likelihood.(obs.Site)
	if ok && s.Classes > 2 {
		return nil, fmt.Errorf("the %s likelihood tells two classes apart, and there are %d; use softmax, or the one-vs-rest engine", l.Traits().Name, s.Classes)
	}
	return l, nil
}

func buildLaplace(_ arguments, s Setting) (engine.Engine, error) {
	// Past this many weights, function space is cheaper for any rows that fit in memory.
	const mostWeights = 4096
	l, err := s.site()
	functions := 1
	if l == nil {
		functions = s.Classes
	}
	switch features, ok := s.Kernel.Start().Features(); {
	case ok && functions*len(features.SD) <= mostWeights:
		return glm.Engine{Likelihood: l}, err
	case l == nil:
		return softmax.Engine{}, err
	}
	return laplace.Engine{Likelihood: l}, err
}

func buildEP(_ arguments, s Setting) (engine.Engine, error) {
	l, err := s.site()
	return ep.Engine{Likelihood: l}, err
}

// SiteInducing is fewer points than additive noise gets, since a label says less
// than a number does and each fit takes several passes.
const SiteInducing = 256

func buildVariational(given arguments, s Setting) (engine.Engine, error) {
	count, sizeErr := size(given["inducing"], SiteInducing, 20_000)
	l, err := s.site()
	return variational.Engine{Likelihood: l, Inducing: count}, cmp.Or(sizeErr, err)
}

func buildOneVsRest(calibrate bool) func(arguments, Setting) (engine.Engine, error) {
	return func(given arguments, s Setting) (engine.Engine, error) {
		build, inner := buildEP, arguments{}
		if over := given["over"]; over != nil {
			binary := slices.DeleteFunc(entries(), func(e entry) bool { return !e.name.Is(Laplace, EP, Sparse) || !e.fits(s.Likelihood) })
			choice, err := over.Choice("two-class engine", string(binary[0].name), string(binary[1].name), string(binary[2].name))
			if err == nil {
				inner, err = over.Arguments(len(binary[choice].arguments), binary[choice].arguments...)
			}
			if err != nil {
				return nil, inEngine(err)
			}
			build = binary[choice].build
		}
		s.Classes = 2
		each, err := build(inner, s)
		if calibrate {
			each = roughly(each)
		}
		return onevsrest.Engine{Binary: each, Likelihood: s.Likelihood.(obs.Site), Calibrate: calibrate}, err
	}
}

// roughly stops an engine's iteration once the rest could not be told in a probability. The
// calibration that follows moves each by far more.
func roughly(e engine.Engine) engine.Engine {
	switch e := e.(type) {
	case ep.Engine:
		e.Tolerance = 0.04
		return e
	case variational.Engine:
		e.Tolerance = 0.3
		return e
	}
	return e
}

func buildGenerative(given arguments, _ Setting) (engine.Engine, error) {
	if given["covariance"] == nil {
		return generative.Engine{}, nil
	}
	choice, err := given["covariance"].Choice("covariance", "separate", "shared")
	return generative.Engine{Shared: choice == 1}, inEngine(err)
}
