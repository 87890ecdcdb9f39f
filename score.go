package ockham

import (
	"context"
	"slices"

	"github.com/ockham-gp/ockham/internal/model"
)

// Scores say how well predictions matched the truth. A classifier's have
// Classes. Of the two embedded sets, the one that does not apply is zero, and
// is left out of the JSON.
type Scores struct {
	Rows int `json:"rows"`
	RegressionScores
	ClassScores
	// R2 is 1 − Σ(y − mean)²/Σ(y − ȳ)², where ȳ is the average of the scored rows. It is
	// nil for classes, and for a target that does not vary.
	R2 *float64 `json:"r2,omitempty"`
	// AUC is the chance that a row of a class gets a higher probability of that class than
	// a row of another does, averaged over the classes among the scored rows. It is nil
	// unless there are two or more.
	AUC *float64 `json:"auc,omitempty"`
	// Baseline is nil for one fold of a backtest.
	Baseline *Baseline `json:"baseline,omitempty"`
	// MASE belongs to a backtest, or to the holdout of [FitSeries]. It is the mean absolute error
	// over that of the naive forecast, one season ahead, within the rows before the origin. It
	// is nil if those repeat exactly.
	MASE *float64 `json:"mase,omitempty"`
	// Steps has the same forecasts' scores at each step ahead, up to the thousandth.
	Steps []Scores `json:"steps,omitempty"`
}

// Baseline is what knowing nothing of the inputs would score: the average of
// [Posterior.Training], per unit of any Size, or the shares of its classes. In a backtest, and
// the holdout of [FitSeries], it is the seasonal-naive forecast, which repeats the last season that it saw.
type Baseline struct {
	// Season is in steps of the series, and 0 for an average. At 1 the forecast is
	// the last value.
	Season int     `json:"season"`
	RMSE   float64 `json:"rmse"`
	MAE    float64 `json:"mae"`
	// A classifier has these instead.
	ErrorRate float64 `json:"error_rate,omitzero"`
	LogLoss   float64 `json:"log_loss,omitzero"`
	Brier     float64 `json:"brier,omitzero"`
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
	prediction, err := model.Of(p).Test(ctx, rows)
	if err != nil {
		return nil, failed(err)
	}
	return new(scoresOf(prediction, rows.Classes)), nil
}

// scoreHoldout sets a forecast beside the naive one.
func (s *Summary) scoreHoldout(ctx context.Context, fitted *model.Posterior) error {
	prediction, err := fitted.Test(ctx, fitted.HeldOut)
	if err != nil {
		return err
	}
	if fitted.Series && fitted.Data.Classes == nil {
		prediction.AgainstNaive(fitted.Data, fitted.HeldOut, model.Season(fitted.Data))
		s.Warnings = append(s.Warnings, prediction.NaiveWarnings()...)
	}
	s.Holdout = new(scoresOf(prediction, fitted.Data.Classes))
	return nil
}

func scoresOf(prediction *model.Prediction, classes []string) Scores {
	s := prediction.Scores()
	bins := convert(s.Calibration, func(b model.CalibrationBin) CalibrationBin { return CalibrationBin(b) })
	ofClasses := ClassScores{s.ErrorRate, s.LogLoss, s.Brier, s.Confusion, slices.Clone(classes), bins, s.CalibrationError, MarginLosses(s.Margin)}
	var steps []Scores
	if prediction.Naive != nil && prediction.Naive.Steps != nil {
		steps = convert(prediction.BySteps(), func(step *model.Prediction) Scores { return scoresOf(step, nil) })
	}
	return Scores{s.Rows, RegressionScores(s.Numbers), ofClasses, s.R2, s.AUC, (*Baseline)(s.Baseline), s.MASE, steps}
}

func (s Scores) clone() *Scores {
	s.Classes, s.Calibration, s.Confusion = slices.Clone(s.Classes), slices.Clone(s.Calibration), convert(s.Confusion, slices.Clone)
	s.R2, s.AUC, s.Baseline = copyOf(s.R2), copyOf(s.AUC), copyOf(s.Baseline)
	s.MASE, s.Steps = copyOf(s.MASE), convert(s.Steps, func(step Scores) Scores { return *step.clone() })
	return &s
}

func copyOf[T any](value *T) *T {
	if value == nil {
		return nil
	}
	return new(*value)
}
