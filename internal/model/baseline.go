package model

import (
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
)

// Baseline is the scores of a prediction that uses no inputs. The root package documents it.
type Baseline struct {
	Season                    int     `json:"season"`
	RMSE                      float64 `json:"rmse"`
	MAE                       float64 `json:"mae"`
	ErrorRate, LogLoss, Brier float64 `json:"-"` // only a series' is saved
}

// average predicts every row by the training rows' mean, or by the shares of their classes.
// Counts get the mean rate times their own size.
func average(training, rows *checked.Observations) *Prediction {
	truth := rows.Y
	if training.Classes == nil {
		mean := slices.Repeat([]float64{stat.Mean(training.Y, nil) / training.MeanSize()}, len(truth))
		for i, size := range rows.Size {
			mean[i] *= size
		}
		return &Prediction{Truth: truth, Mean: mean}
	}
	shares := frame.Shares(training.Y, len(training.Classes))
	return &Prediction{Truth: truth, Probabilities: mat.NewDense(len(truth), len(shares), slices.Repeat(shares, len(truth)))}
}

// averageOfOthers predicts each value by the mean of the rest.
func averageOfOthers(y []float64) *Prediction {
	out, mean := &Prediction{Truth: y}, stat.Mean(y, nil)
	for _, own := range y {
		out.Mean = append(out.Mean, mean-(own-mean)/float64(max(1, len(y)-1)))
	}
	return out
}

func (out *Prediction) asBaseline() *Baseline {
	switch {
	case out == nil:
		return nil
	case out.Probabilities != nil:
		s := out.classScores()
		return &Baseline{ErrorRate: s.ErrorRate, LogLoss: s.LogLoss, Brier: s.Brier}
	}
	rmse, mae := out.errors()
	return &Baseline{RMSE: rmse, MAE: mae}
}
