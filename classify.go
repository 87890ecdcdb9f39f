package ockham

import (
	"context"
	"errors"

	"github.com/ockham-gp/ockham/internal/frame"
	"github.com/ockham-gp/ockham/internal/mixture"
)

var errNoClassifier = errors.New("classes and counts are not available")

// ClassScores are the scores of a classifier.
type ClassScores struct {
	ErrorRate float64 `json:"error_rate"`
	LogLoss   float64 `json:"log_loss"`
	Brier     float64 `json:"brier"`
}

// classifies reports whether the model takes even a numeric target as labels.
func (m Model) classifies() bool      { return m.Likelihood.Classifies() }
func classifierEngines() []engineKind { return nil }

func (j job) fitNonGaussian(context.Context) (*Posterior, error) { return nil, errNoClassifier }

func (p *Posterior) predictClasses(context.Context, frame.Points, PredictOptions) (*Prediction, error) {
	return nil, errNoClassifier
}

func (out *Prediction) classScores([]float64, []string) *ClassScores { return nil }
func countDistribution(latent mixture.Mixture) distribution          { return latent }
func (o *observations) checkCounts() error                           { return nil }
