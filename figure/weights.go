package figure

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/gaussian"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/spelling"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// constant is the name of the basis function that is always 1.
const constant = "1"

func (s *scene) hasWeights() bool { return len(s.summary.Weights) > 0 }

func (s *scene) weights() (chart.Figure, error) {
	const mostWeights = 30
	all := s.summary.Weights
	names := apply(all, func(w ockham.Weight) string { return w.Name })
	uncertain := slices.ContainsFunc(all, func(w ockham.Weight) bool { return w.SD > 0 })
	sizes := apply(all, func(w ockham.Weight) float64 { return -math.Abs(w.Mean) / cmp.Or(w.SD, 1) })
	order := frame.Ascending(sizes)
	c := chart.Figure{Title: "The weights of the model of " + s.summary.Target}
	if j := slices.Index(names, constant); j >= 0 && len(all) > 2 {
		order = slices.DeleteFunc(order, func(k int) bool { return k == j }) // it would dwarf the rest
		c.Note = "The constant, not shown, is " + words.Number(all[j].Mean) + "."
	}
	shown := slices.Sorted(slices.Values(order[:min(mostWeights, len(order))]))
	c.Note = paragraph(c.Note, someOf(len(shown), len(order), "most clearly not zero"))

	panel := &chart.Panel{X: chart.Axis{Label: "weight"}, Y: chart.Axis{Levels: frame.Pick(names, shown)}}
	at, end := indices(len(shown)), func(side float64) []float64 {
		return apply(shown, func(j int) float64 { return all[j].Mean + side*zScore(s.Level)*all[j].SD })
	}
	if panel.Add(chart.Rule{Pen: guide, Vertical: true}); uncertain {
		panel.Add(chart.Whiskers{Pen: chart.Pen{Label: words.ShortPercent(s.Level) + " interval", Color: innerBand, Width: 5}, At: at, Lower: end(-1), Upper: end(1)})
	}
	// Weights differ in units, so one that looks like zero beside the rest may matter most. It gets its value.
	values, width := make([]string, len(shown)), max(0, slices.Max(end(1)))-min(0, slices.Min(end(-1)))
	for k, j := range shown {
		if w := all[j]; w.Mean != 0 && wideRatio*(math.Abs(w.Mean)+w.SD) < width {
			values[k] = words.Number(w.Mean)
		}
	}
	panel.Add(chart.Dots{Label: "estimate", Color: chart.Blue, X: end(0), Y: at, Names: values})
	// A pair must be asked for among very many weights, and among several classes'.
	unpaired := len(all) > mostWeights || len(s.summary.Classes) > 2
	if c.Rows = chart.Grid(1, panel); !uncertain || len(all) < 2 || unpaired && s.Parameters == nil {
		return c, nil
	}
	normal, err := s.posterior.Weights(s.ctx)
	if err != nil {
		return c, err
	}
	joint, err := jointPanel(normal, names, s.Options)
	if c.Rows = chart.Grid(2, panel, joint); len(all) == 2 {
		c.Rows = chart.Grid(1, joint)
	} else if err == nil && s.Parameters == nil {
		joint.Title = "The most correlated pair"
	}
	return c, err
}

// Normal draws two named coordinates of a normal distribution, such as a prior
// on weights, as the ellipses that hold 50%, 80% and 95% of it. Parameters picks
// the two; by default they are the most correlated.
func Normal(distribution *gaussian.Normal, names []string, options Options) (*Figure, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if distribution == nil || len(names) < 2 || len(names) != distribution.Dim() {
		return nil, errors.New("a normal distribution needs two or more coordinates to be drawn, and a name for each")
	}
	panel, err := jointPanel(distribution, names, options)
	if err != nil {
		return nil, err
	}
	return finish(single("The distribution of "+panel.X.Label+" and "+panel.Y.Label, "", panel), options, use{of: "a picture of a normal distribution", ends: 2, parameters: true}), nil
}

func jointPanel(g *gaussian.Normal, names []string, o Options) (*chart.Panel, error) {
	mean, sd, covariance := g.Mean(), g.SD(), g.Covariance()
	correlation := func(pair [2]int) float64 {
		if sd[pair[0]] == 0 || sd[pair[1]] == 0 {
			return 0
		}
		return max(-1, min(1, covariance.At(pair[0], pair[1])/sd[pair[0]]/sd[pair[1]]))
	}
	pair := [2]int{0, 1}
	for b := range names {
		for a := range b {
			if math.Abs(correlation([2]int{a, b})) > math.Abs(correlation(pair)) {
				pair = [2]int{a, b}
			}
		}
	}
	for k, axis := range o.Parameters {
		if pair[k] = slices.Index(names, axis.Name); pair[k] < 0 {
			return nil, fmt.Errorf("there is no weight %q; %s", axis.Name, spelling.Hint(axis.Name, names))
		}
	}
	var axes [2]chart.Axis
	for k, j := range pair {
		low, high, err := o.limits(k, names[j], mean[j]-3*sd[j], mean[j]+3*sd[j])
		if err != nil {
			return nil, err
		}
		axes[k] = chart.Axis{Label: names[j], Min: low, Max: high}
	}
	panel, a, b, rho := &chart.Panel{X: axes[0], Y: axes[1], Shape: chart.Square}, pair[0], pair[1], correlation(pair)
	for depth, mass := range []float64{0.95, 0.8, 0.5} {
		// Δ² is χ² with two degrees of freedom, so the ellipse of radius r holds 1 − exp(−r²/2).
		radius := math.Sqrt(-2 * math.Log1p(-mass))
		band := chart.Band{Label: words.ShortPercent(mass) + " region", Color: chart.Tint(chart.Blue, 0.2+0.25*float64(depth))}
		for _, angle := range floats.Span(make([]float64, 61), 0, math.Pi) {
			sin, cos := math.Sincos(angle)
			middle, half := mean[b]+sd[b]*radius*rho*cos, sd[b]*radius*math.Sqrt(1-rho*rho)*sin
			band.X, band.Lower, band.Upper = append(band.X, mean[a]+sd[a]*radius*cos), append(band.Lower, middle-half), append(band.Upper, middle+half)
		}
		// The outline keeps an ellipse visible when it is as thin as a line.
		panel.Add(band, chart.Line{Pen: chart.Pen{Color: band.Color, Width: 0.8}, X: band.X, Y: band.Upper})
	}
	return panel, nil
}
