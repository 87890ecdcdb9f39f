package model

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/encode"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// Odds corrects a class's log odds for the categories that the encoding keeps from the
// kernel: it stretches them, since those no longer blur them, and adds a random effect for
// each level. The curves read the inputs before their encoding.
type Odds struct {
	Stretch   float64       `json:"stretch"`
	Effects   encode.Curves `json:"effects"`
	Variances encode.Curves `json:"variances"`
}

func logOdds(p float64) float64 {
	const least = 1e-12
	return math.Log((p + least) / (1 - p + least))
}

// at returns the chance of the class at row i, averaged over the effects' errors by
// MacKay's rule, and its slope in the log odds.
func (o *Odds) at(x frame.Points, i int, logOdds float64) (chance, slope float64) {
	damping := 1 / math.Sqrt(1+math.Pi/8*max(0, o.Variances.At(x, i)))
	chance = 1 / (1 + math.Exp(-damping*(o.Stretch*logOdds+o.Effects.At(x, i))))
	return chance, damping * chance * (1 - chance)
}

// correctOdds applies the member's Odds to the probabilities of some rows.
func (m *Member) correctOdds(x frame.Points, probabilities linalg.Matrix) {
	for i := 0; i < probabilities.Rows && m.Odds != nil; i++ {
		row := probabilities.Row(i)
		for class := range row {
			row[class], _ = m.Odds[class].at(x, i, logOdds(row[class]))
		}
		floats.Scale(1/floats.Sum(row), row)
	}
}

// FitOdds gives a conditioned classifier its Odds, if its encoding keeps columns apart.
func (m *Member) FitOdds(ctx context.Context, o *checked.Observations) {
	columns := m.Encoding.Apart()
	if len(columns) == 0 {
		return
	}
	probabilities := linalg.New(len(o.Y), len(o.Classes))
	m.probabilities(ctx, o.X, probabilities)
	for class := range o.Classes {
		base, truth := make([]float64, len(o.Y)), make([]float64, len(o.Y))
		for i, y := range o.Y {
			if base[i] = logOdds(probabilities.At(i, class)); int(y) == class {
				truth[i] = 1
			}
		}
		m.Odds = append(m.Odds, fitOdds(o.Frame, columns, base, truth))
	}
}

// fitOdds is variational expectation-maximisation, with a Newton step for each level. A
// level's prior variance is what a new one has.
func fitOdds(f frame.Frame, columns []int, base, truth []float64) Odds {
	const steps, longest, stretchRows = 60, 1, 10 // the last hold the stretch to 1 where the base is flat
	o := Odds{Stretch: 1}
	for _, d := range columns {
		levels := len(f.Columns[d].Levels)
		o.Effects = append(o.Effects, encode.Curve{Column: d, Values: make([]float64, levels)})
		o.Variances = append(o.Variances, encode.Curve{Column: d, Values: make([]float64, levels), Other: 1})
	}
	step := func(slope, curvature float64) float64 { return min(max(slope/curvature, -longest), longest) }
	for range steps {
		for k, d := range columns {
			effects, variances, prior := o.Effects[k].Values, o.Variances[k].Values, &o.Variances[k].Other
			slopes, curvatures := make([]float64, len(effects)), slices.Repeat([]float64{1 / *prior}, len(effects))
			for i, v := range f.X[d] {
				if level, _ := o.Effects[k].Locate(v); level >= 0 {
					chance, slope := o.at(f.X, i, base[i])
					slopes[level], curvatures[level] = slopes[level]+truth[i]-chance, curvatures[level]+slope
				}
			}
			for l, curvature := range curvatures {
				effects[l], variances[l] = effects[l]+step(slopes[l] - effects[l] / *prior, curvature), 1/curvature
			}
			*prior = (floats.Dot(effects, effects) + floats.Sum(variances)) / float64(len(effects))
		}
		rise, curvature := stretchRows*(1-o.Stretch), float64(stretchRows)
		for i, z := range base {
			chance, slope := o.at(f.X, i, z)
			rise, curvature = rise+(truth[i]-chance)*z, curvature+slope*z*z
		}
		o.Stretch += step(rise, curvature)
	}
	return o
}

// suits reports whether odds from a file fit so many columns.
func (o Odds) suits(columns int) bool { return slices.Concat(o.Effects, o.Variances).Valid(columns) }
