package cli

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
)

func (a *app) readLoss(string, []string) (mat.Matrix, error) {
	return nil, errors.New("loss matrices are not available")
}

func (p *page) classScores(s *ockham.ClassScores) {
	p.row("error rate", percent(s.ErrorRate))
	p.row("log loss", rounded(s.LogLoss))
	p.row("brier", rounded(s.Brier))
}
