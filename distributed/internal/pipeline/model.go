package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/base/opaque"
	"github.com/ockham-gp/ockham/internal/model/linear"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/kernel"
)

// writtenModel is an ockham.Model in a form that can be sent to a worker.
type writtenModel struct {
	Kernel, Basis, Prior, Noise string
	Mean                        ockham.Mean
	Likelihood                  ockham.Likelihood
	Transform                   ockham.Transform
	Engine                      ockham.Engine
	Tune                        ockham.Tuning
	Bounds                      string
	VaryingNoise                bool
}

// Prepare gives a model the engine that has sums, if it names none, and says why
// if it cannot be fitted from sums. An automatic model stays so, unless the rows have
// a known noise.
func Prepare(m ockham.Model, knownNoise bool) (ockham.Model, error) {
	if m.IsAutomatic() && m.Likelihood == "" && !knownNoise {
		return m, m.Validate()
	}
	named := func(value, name string) bool {
		return strings.HasPrefix(strings.ToLower(strings.TrimSpace(value)), name)
	}
	isLinear := m.Basis.String() != ""
	if m.Engine == "" || named(string(m.Engine), string(ockham.EngineAuto)) {
		if m.Engine = ockham.EngineSparse; isLinear {
			m.Engine = ockham.EngineWeights
		}
	}
	switch {
	case m.Likelihood != "" && !obs.Adds(obs.FindLikelihood(string(m.Likelihood))):
		return m, errors.New("only regression can be fitted on Beam; fit a sample with ockham, and predict with that model here")
	case !named(string(m.Engine), string(ockham.EngineSparse)) && !named(string(m.Engine), string(ockham.EngineWeights)):
		return m, errors.New("only the weights and sparse engines can be fitted on Beam; choose one, or leave --engine out")
	case opaque.Box[linear.Prior](m.Prior).Open().IsPoint():
		return m, errors.New("least squares and its penalties cannot be fitted on Beam; use the prior normal or ard")
	case m.Tune == ockham.TuneNUTS || m.Tune == ockham.TuneLOO:
		return m, errors.New("on Beam, --tune is auto, evidence or none; choose one of those")
	case named(m.Kernel.String(), "auto"):
		return m, errors.New("a kernel search cannot run on Beam; search on a sample with ockham, and give its kernel here")
	case named(string(m.Mean), "moving-average"):
		return m, errors.New("a moving average needs all the rows in one place; choose another mean")
	}
	var err error
	if !isLinear && m.Kernel.String() == "" { // with none named, a fit may return a mixture
		m.Kernel, err = kernel.Parse("matern52")
	}
	return m, cmp.Or(err, m.Validate())
}

func writeModel(m ockham.Model) writtenModel {
	return writtenModel{m.Kernel.String(), m.Basis.String(), m.Prior.String(), m.Noise.String(), m.Mean, m.Likelihood, m.Transform, m.Engine, m.Tune, m.Bounds, m.VaryingNoise}
}

func (w writtenModel) parse() (ockham.Model, error) {
	m := ockham.Model{Mean: w.Mean, Likelihood: w.Likelihood, Transform: w.Transform, Engine: w.Engine, Tune: w.Tune, Bounds: w.Bounds, VaryingNoise: w.VaryingNoise}
	var shapeErr, priorErr, noiseErr error
	if w.Basis != "" {
		m.Basis, shapeErr = basis.Parse(w.Basis)
		m.Prior, priorErr = basis.ParsePrior(w.Prior)
	} else if w.Kernel != "" {
		m.Kernel, shapeErr = kernel.Parse(w.Kernel)
	}
	if w.Noise != "" {
		m.Noise, noiseErr = kernel.ParseParam(w.Noise)
	}
	return m, cmp.Or(shapeErr, priorErr, noiseErr)
}

// Load reads a model from any of Beam's file systems.
func Load(ctx context.Context, path string) (model *ockham.Posterior, err error) {
	err = Read(ctx, path, func(r io.Reader) error {
		if model, err = ockham.Read(ctx, r, ockham.LoadOptions{}); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
	return model, err
}
