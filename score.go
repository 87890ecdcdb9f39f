package ockham

import (
	"context"
	"slices"

	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
)

// Scores say how well predictions matched the truth. A classifier's have
// Classes. Of the two embedded sets, the one that does not apply is zero, and
// is left out of the JSON.
type Scores struct {
	Rows int `json:"rows"`
	RegressionScores
	ClassScores
}

// RegressionScores are the scores of a numeric target.
type RegressionScores struct {
	RMSE float64 `json:"rmse"`
	MAE  float64 `json:"mae"`
	// NLPD is the mean negative log predictive density, in nats. Unlike the
	// errors it punishes false confidence.
	NLPD float64 `json:"nlpd"`
	// Coverage95 is the share of the rows inside their 95% intervals.
	Coverage95 float64 `json:"coverage95"`
}

// ClassScores are the scores of a classifier, which decides for the most
// probable class. In a logarithm, a probability counts as at least 1e-15.
type ClassScores struct {
	ErrorRate float64 `json:"error_rate"`
	// LogLoss is the mean of −log p(true class), in nats.
	LogLoss float64 `json:"log_loss"`
	// Brier is the mean squared error of the probabilities, summed over the
	// classes. With two classes it is that of one, and so at most 1.
	Brier float64 `json:"brier"`
	// Confusion counts the rows by true class, then by decision, in the order of
	// Classes.
	Confusion [][]int  `json:"confusion"`
	Classes   []string `json:"classes"`
	// Calibration groups the rows by their decision's probability, in tenths. It
	// leaves out the groups that are empty.
	Calibration []CalibrationBin `json:"calibration"`
	// CalibrationError is the mean over rows of their group's |Confidence − Accuracy|.
	CalibrationError float64      `json:"calibration_error"`
	Margin           MarginLosses `json:"margin"`
}

// CalibrationBin compares how sure some decisions were with how often they were right.
type CalibrationBin struct {
	Rows       int     `json:"rows"`
	Confidence float64 `json:"confidence"`
	Accuracy   float64 `json:"accuracy"`
}

// MarginLosses are means over rows of functions of the margin z: the log odds of
// the true class against its strongest rival. All are 1 at z = 0.
type MarginLosses struct {
	ZeroOne float64 `json:"zero_one"` // 1 where z ≤ 0
	Hinge   float64 `json:"hinge"`    // max(0, 1 − z)
	Log     float64 `json:"log"`      // log₂(1 + e⁻ᶻ)
	Squared float64 `json:"squared"`  // (1 − z)²
}

// Score predicts the rows of data and compares with their targets. The data is
// matched to the model as by [Posterior.Align].
func (p *Posterior) Score(ctx context.Context, data Data) (*Scores, error) {
	rows, err := model.Of(p).Data.Like(data)
	if err != nil {
		return nil, err
	}
	return result(score(ctx, model.Of(p), rows))
}

func score(ctx context.Context, fitted *model.Posterior, rows *checked.Observations) (*Scores, error) {
	prediction, err := fitted.Test(ctx, rows)
	if err != nil {
		return nil, err
	}
	return new(scoresOf(prediction, rows.Classes)), nil
}

func scoresOf(prediction *model.Prediction, classes []string) Scores {
	s := prediction.Scores()
	bins := convert(s.Calibration, func(b model.CalibrationBin) CalibrationBin { return CalibrationBin(b) })
	return Scores{s.Rows, RegressionScores(s.Numbers), ClassScores{s.ErrorRate, s.LogLoss, s.Brier, s.Confusion, slices.Clone(classes), bins, s.CalibrationError, MarginLosses(s.Margin)}}
}
