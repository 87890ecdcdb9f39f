package model

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/encode"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/kern/trend"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// Mean is a prior mean, as it was written.
type Mean string

// The kinds of mean. The root package documents them.
const (
	MeanZero     Mean = "zero"
	MeanAverage  Mean = "average"
	MeanConstant Mean = "constant"
	MeanLinear   Mean = "linear"
	MeanMoving   Mean = "moving-average"
)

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
	names := []string{string(MeanZero), string(MeanAverage), string(MeanConstant), string(MeanLinear), string(MeanMoving)}
	choice, err := node.Choice("mean", names...)
	if err != nil {
		return "", 0, err
	}
	if kind = Mean(names[choice]); kind != MeanMoving {
		_, err = node.Arguments(0)
		return kind, 0, err
	}
	arguments, err := node.Arguments(1, "window")
	if window = 9; arguments["window"] != nil {
		window, err = arguments["window"].Int(2, 100_000)
	}
	return kind, window, err
}

// Check reports an unknown name or argument.
func (m Mean) Check() error {
	_, _, err := m.parse()
	return err
}

// Is reports whether a valid mean is of one of the kinds.
func (m Mean) Is(kinds ...Mean) bool {
	kind, _, _ := m.parse()
	return slices.Contains(kinds, kind)
}

// Centring is a Mean worked out on training rows. An engine sees it as a number
// taken off the target and, if it is uncertain, as more terms of the kernel.
type Centring struct {
	Mean   Mean
	Offset float64
	Terms  cov.Tree
	Moving *trend.Moving
	// Effects are those of categories with too many levels for the kernel, and
	// EffectVariances their errors.
	Effects, EffectVariances encode.Curves
}

// breadth is the prior standard deviation of an unknown mean, in spreads of y.
const breadth = 10

// Centre works out a mean for values y of the given level and spread.
func (m Mean) Centre(f frame.Frame, y []float64, level, spread float64) (Centring, error) {
	kind, window, err := m.parse()
	c := Centring{Mean: m, Offset: level}
	switch kind {
	case MeanZero:
		c.Offset = 0
	case MeanConstant, MeanLinear:
		c.Terms = cov.Leaf("constant").Set("scale", param.FixedAt(breadth*spread))
		for _, column := range f.Columns {
			if kind == MeanLinear && column.Min < column.Max {
				slope := cov.Tree{Name: "linear", On: []string{column.Name}}
				c.Terms = cov.Sum(c.Terms, slope.Set("offset", param.FixedAt(0)).Set("center", param.FixedAt(column.Mean)).Set("scale", param.FixedAt(breadth*spread/column.Spread)))
			}
		}
	case MeanMoving:
		if len(f.Columns) > 1 || f.Columns[0].IsCategory() {
			return c, errors.New("a moving average needs time as the only input; pick that column, or another mean")
		}
		c.Offset, c.Moving = 0, trend.Fit(f.X[0], y, window)
	}
	return c, err
}

// at is the known part of the mean at point i.
func (c Centring) at(x frame.Points, i int) float64 {
	if c.Moving != nil {
		return c.Moving.At(x[0][i])
	}
	return c.Offset + c.Effects.At(x, i)
}

// covariance is that of the mean's errors at two points, beyond its terms.
func (c Centring) covariance(x frame.Points, i, j int) float64 {
	if c.Moving != nil {
		return c.Moving.Covariance(x[0][i], x[0][j])
	}
	var sum float64
	for k, effect := range c.EffectVariances {
		if x[effect.Column][i] == x[effect.Column][j] {
			sum += c.EffectVariances[k:k+1].At(x, i)
		}
	}
	return sum
}

// addBorrowed adds a multiple of what the weights' prior means give at each point: those of the
// listed summands, or of all.
func (m *Member) addBorrowed(dst []float64, multiple float64, x frame.Points, summands []int) {
	if m.WeightMeans == nil {
		return
	}
	features, _ := m.Hyper.Kernel.FiniteFeatures()
	means := m.WeightMeans
	if summands != nil {
		means = features.Within(summands)
		floats.Mul(means, m.WeightMeans)
	}
	for from := 0; from < len(dst); from += engine.BlockRows {
		block := x.Slice(from, min(len(dst), from+engine.BlockRows))
		values := frame.NewPoints(block.Len(), len(means))
		features.Fill(values, block)
		for j, mean := range means {
			floats.AddScaled(dst[from:][:block.Len()], multiple*mean, values[j])
		}
	}
}
