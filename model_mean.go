package ockham

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/kern/trend"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// Mean is the function's prior mean, which predictions return to far from the
// data. For regression with a kernel the default is MeanAverage.
type Mean string

// The means. The constant and the slopes have broad Gaussian priors, of ten
// times the target's spread, so their uncertainty reaches the predictions and
// their evidence compares with any other model's.
const (
	MeanZero     Mean = "zero"
	MeanAverage  Mean = "average"  // the training average, taken as known
	MeanConstant Mean = "constant" // an unknown level
	MeanLinear   Mean = "linear"   // an unknown plane

	meanMoving Mean = "moving-average"
)

// MovingAverage is the centred average of window rows of a series. Past the
// data it follows its own least-squares line, with that line's uncertainty.
func MovingAverage(window int) Mean { return Mean(fmt.Sprintf("%s(window=%d)", meanMoving, window)) }

func (m Mean) parse() (kind Mean, window int, err error) {
	if m == "" {
		return "", 0, nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("mean: %w", err)
		}
	}()
	node, err := expr.Parse(string(m))
	if err != nil {
		return "", 0, err
	}
	names := []string{string(MeanZero), string(MeanAverage), string(MeanConstant), string(MeanLinear), string(meanMoving)}
	choice, err := node.Choice("mean", names...)
	if err != nil {
		return "", 0, err
	}
	if kind = Mean(names[choice]); kind != meanMoving {
		_, err = node.Arguments(0)
		return kind, 0, err
	}
	arguments, err := node.Arguments(1, "window")
	if window = 9; arguments["window"] != nil {
		window, err = arguments["window"].Int(2, 100_000)
	}
	return kind, window, err
}

// centring is a Mean worked out on training rows. An engine sees it as a number
// taken off the target and, if it is uncertain, as more terms of the kernel.
type centring struct {
	mean   Mean
	offset float64
	terms  cov.Tree
	moving *trend.Moving
}

// breadth is the prior standard deviation of an unknown mean, in spreads of y.
const breadth = 10

// centre works out a mean for values y of the given level and spread.
func (m Mean) centre(f frame.Frame, y []float64, level, spread float64) (centring, error) {
	kind, window, err := m.parse()
	c := centring{mean: m, offset: level}
	fixed := func(v float64) param.Value { return param.Value{Kind: param.Fixed, Number: v} }
	switch kind {
	case MeanZero:
		c.offset = 0
	case MeanConstant, MeanLinear:
		c.terms = cov.Leaf("constant").Set("scale", fixed(breadth*spread))
		for _, column := range f.Columns {
			if kind == MeanLinear && column.Min < column.Max {
				slope := cov.Tree{Name: "linear", On: []string{column.Name}}
				c.terms = cov.Sum(c.terms, slope.Set("offset", fixed(0)).Set("center", fixed(column.Mean)).Set("scale", fixed(breadth*spread/column.Spread)))
			}
		}
	case meanMoving:
		if len(f.Columns) > 1 || f.Columns[0].IsCategory() {
			return c, errors.New("a moving average needs time as the only input; pick that column, or another mean")
		}
		c.offset, c.moving = 0, trend.Fit(f.X[0], y, window)
	}
	return c, err
}

// at is the known part of the mean at point i.
func (c centring) at(x frame.Points, i int) float64 {
	if c.moving != nil {
		return c.moving.At(x[0][i])
	}
	return c.offset
}

// covariance is that of the mean's errors at two points, beyond its terms.
func (c centring) covariance(x frame.Points, i, j int) float64 {
	if c.moving != nil {
		return c.moving.Covariance(x[0][i], x[0][j])
	}
	return 0
}

// levelAndSpread gives a constant target a spread all the same, from its size.
func levelAndSpread(y []float64) (level, spread float64) {
	level, spread = frame.Moments(y)
	return level, cmp.Or(spread, math.Abs(level), 1)
}
