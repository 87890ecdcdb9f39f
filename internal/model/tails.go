package model

import (
	"errors"
	"fmt"
	"math"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Tails are further questions about each new observation: its quantiles, and its chances of
// passing a threshold.
type Tails struct {
	Quantiles    []float64
	Above, Below *float64
}

// Asked reports whether there is any question.
func (t Tails) Asked() bool { return len(t.Quantiles) > 0 || t.Above != nil || t.Below != nil }

func (t Tails) check(classifier bool) error {
	if classifier && t.Asked() {
		return errors.New("quantiles and thresholds are for numbers, and this model predicts classes; leave them out")
	}
	for _, p := range t.Quantiles {
		if !(p > 0 && p < 1) {
			return fmt.Errorf("a quantile is asked for at %g; give a probability between 0 and 1, such as 0.9", p)
		}
	}
	for _, v := range []*float64{t.Above, t.Below} {
		if v != nil && !(math.Abs(*v) <= obs.LargestValue) {
			return fmt.Errorf("a threshold is %g; give a number of size at most %g", *v, obs.LargestValue)
		}
	}
	return nil
}

func (out *Prediction) makeTails(n int, t Tails) {
	if len(t.Quantiles) > 0 {
		out.Quantiles = frame.NewPoints(n, len(t.Quantiles))
	}
	if t.Above != nil {
		out.Above = make([]float64, n)
	}
	if t.Below != nil {
		out.Below = make([]float64, n)
	}
}

func (out *Prediction) setTails(i int, y distribution, t Tails) error {
	if t.Above != nil {
		out.Above[i] = y.Above(*t.Above)
	}
	if t.Below != nil {
		out.Below[i] = y.Below(*t.Below)
	}
	for k, p := range t.Quantiles {
		out.Quantiles[k][i] = y.Quantile(p)
		if err := checkOverflow("quantile", i, out.Quantiles[k][i]); err != nil {
			return err
		}
	}
	return nil
}
