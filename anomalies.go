package ockham

import (
	"cmp"
	"context"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/model"
)

// AnomalyOptions adjust a search for anomalies. The zero value works.
type AnomalyOptions struct {
	// FalseAlarms is the chance that data with no anomaly gets an alarm at all, however many
	// rows it has; 0.05 if zero.
	FalseAlarms float64
	// Level is the probability inside the intervals; 0.95 if zero.
	Level float64
}

// Anomalies are the training rows that the other rows do not explain.
type Anomalies struct {
	// Rows are their places in the Data, from 0 and in order.
	Rows []int `json:"rows"`
	// Data is all the rows. The other fields have an entry for each of them.
	Data Data `json:"-"`
	// Mean and the interval from Lower to Upper predict a row from the others that are ordinary.
	Mean  []float64 `json:"mean"`
	Lower []float64 `json:"lower"`
	Upper []float64 `json:"upper"`
	// PValue is the chance that one ordinary row is so far from its prediction, on either side.
	PValue []float64 `json:"p_value"`
	// Warnings name the series that [Many.Anomalies] could not screen.
	Warnings []string `json:"warnings,omitempty"`
}

// Anomalies screens the training rows of a model of numbers or counts:
//
//	found, err := p.Anomalies(ctx, ockham.AnomalyOptions{})
//	for _, row := range found.Rows {
//		fmt.Println(found.Data.Y[row], "where", found.Mean[row], "was expected")
//	}
//
// A row is reported if its p-value is below FalseAlarms over the number of rows, or if the fit has
// already set it aside as wild. Anomalies take no part in any prediction, so they do not hide
// each other. The best model predicts, at its fitted hyperparameters, and is conditioned a few times
// more. The size and the tails of an ordinary error are measured on the bulk of the rows.
func (p *Posterior) Anomalies(ctx context.Context, options AnomalyOptions) (*Anomalies, error) {
	return options.find(func(level, falseAlarms float64) (*model.Anomalies, error) {
		return model.Of(p).Anomalies(ctx, level, falseAlarms)
	})
}

// FindAnomalies fits a model and screens its rows as [Posterior.Anomalies] does. It is the more
// sensitive of the two, since up to 5,000 rows it fits again without the doubtful ones.
//
// Rows at regular times get the model of [FitSeries], unless a kernel or a basis is named, and so do those
// that the options declare a Series. Time is then the first input of the result's Data.
func FindAnomalies(ctx context.Context, m Model, data Data, fitting Options, options AnomalyOptions) (*Anomalies, error) {
	return options.find(func(level, falseAlarms float64) (*model.Anomalies, error) {
		return fit.Anomalies(ctx, m.spec(), data, fitting.inner(), level, falseAlarms)
	})
}

func (o AnomalyOptions) settled() (level, falseAlarms float64, err error) {
	level, falseAlarms = cmp.Or(o.Level, model.DefaultLevel), cmp.Or(o.FalseAlarms, 0.05)
	if !(level > 0 && level < 1 && falseAlarms > 0 && falseAlarms < 1) {
		err = fault.Model("the level is %g and the chance of a false alarm %g; give probabilities between 0 and 1", level, falseAlarms)
	}
	return level, falseAlarms, err
}

func (o AnomalyOptions) find(screen func(level, falseAlarms float64) (*model.Anomalies, error)) (*Anomalies, error) {
	level, falseAlarms, err := o.settled()
	if err != nil {
		return nil, err
	}
	found, err := screen(level, falseAlarms)
	if err != nil {
		return nil, failed(err)
	}
	return &Anomalies{found.Rows, found.Data.Copy(), found.Mean, found.Lower, found.Upper, found.PValue, nil}, nil
}
