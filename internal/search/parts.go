package search

import (
	"fmt"
	"math"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// The parts of a series. Scales are in spreads of the target, and lengths are
// set by the span and the step, so no prior knows the data's units.

// The prior over structure, as surcharges in nats. Series more often trend and
// wander than return to a level, and a few dozen rows cannot show which. Variation
// that is smooth without limit flatters such a short stretch, and is rare.
const (
	lineSurcharge      = -2
	walkSurcharge      = -1.5
	bendSurcharge      = -1
	variationSurcharge = 1.5
	analyticSurcharge  = 2
	// cycleSurcharge is for a period that no calendar explains.
	cycleSurcharge = 2.5
	// bareSurcharge is for having no parts. That one model stands against all the
	// others, of which some will fit noise by chance.
	bareSurcharge = -2.5
)

// line is a straight line through the middle of the data. The prior on its
// slope shrinks a doubtful one towards zero.
func (g *series) line() part {
	tree := cov.Leaf("linear").Set("offset", param.FixedAt(0)).Set("center", param.FixedAt(g.column.Mean)).Set("scale", near(0.5/g.column.Spread, 1))
	return part{role: trend, label: "line", name: "line", tree: tree, surcharge: lineSurcharge}
}

// walk is a random walk: a Matérn 1/2 process too long to feel its mean's pull.
func (g *series) walk() part {
	const spans = 20
	// Across the data such a process moves by its scale times √(2/spans).
	tree := cov.Leaf("matern12").Set("length", param.FixedAt(spans*g.Span)).Set("scale", near(0.8*math.Sqrt(spans/2), 1.2))
	return part{role: trend, label: "random walk", name: "walk", tree: tree, surcharge: walkSurcharge}
}

// bend is a trend whose slope wanders, and fades in a forecast.
func (g *series) bend() part {
	tree := cov.Leaf("matern32").Set("length", near(1.25*g.Span, 0.5)).Set("scale", near(1.4, 1))
	return part{role: trend, label: "bending trend", name: "bend", tree: tree, surcharge: bendSurcharge}
}

// wiggle is variation that returns to the trend, of the family's smoothness.
// Its length is expected midway, in the logarithm, between step and span.
func (g *series) wiggle(family string) part {
	length := math.Sqrt(g.Step*g.Span) / 2
	tree := cov.Leaf(family).Set("length", near(length, 1.5)).Set("scale", near(0.3, 1.5))
	p := part{role: variation, label: family + " variation", name: family, tree: tree, surcharge: variationSurcharge}
	if family == "rbf" || family == "matern52" {
		p.surcharge += analyticSurcharge
	}
	return p
}

// The ways in which a season may change.
const (
	steady   = "steady"
	drifting = "drifting" // each phase follows a random walk
	evolving = "evolving" // each phase changes smoothly
	growing  = "growing"  // in proportion to the time since some origin
)

// seasonValues counts the leading values that all forms of a season share.
const seasonValues = 3

// seasonal is a cycle of any shape, in one of the forms above.
func seasonal(c cycle, form string) part {
	p := part{role: season, label: form + " cycle", name: fmt.Sprint(form, " ", c.name), cycle: c, surcharge: c.surcharge}
	// A state-space form needs about 12/length numbers for a cycle, and a row costs
	// their square unless the cycle is steady.
	if p.sharpest = 0.05; c.long && form == steady {
		p.sharpest = 0.1
	} else if c.long {
		p.sharpest = 0.25
	}
	period := param.FixedAt(c.period)
	if !c.exact {
		period = near(c.period, min(0.1, c.period/c.span))
	}
	p.tree = cov.Leaf("periodic").Set("period", period).Set("length", near(0.7, 0.8)).Set("scale", near(0.4, 1.2))
	p.tree.On = c.on
	var factor cov.Tree
	switch form {
	case steady:
		return p
	case drifting:
		factor = cov.Leaf("matern12").Set("length", near(50*c.period, 1.5))
	case evolving:
		factor = cov.Leaf("matern32").Set("length", near(10*c.period, 1.2))
	case growing:
		factor = cov.Leaf("linear").Set("offset", param.FixedAt(0)).Set("center", around(c.first-c.span/2, c.span)).Set("scale", param.FixedAt(1/c.span))
	}
	factor.On = c.on
	p.tree = cov.Product(p.tree, factor)
	return p
}

// gate is the side, "before" or "after", of a change point that a scan chose.
func (g *series) gate(side string, at, width float64) cov.Tree {
	return cov.Leaf(side).Set("at", around(at, 4*width)).Set("width", near(width, 1))
}

// changePart charges for the choice of a place among all the rows.
func (g *series) changePart(kind string, row int, tree cov.Tree) part {
	return part{role: change, label: kind, name: fmt.Sprint(kind, " ", row), tree: tree, surcharge: math.Log(float64(g.rows))}
}

// shift is a lasting step in the level.
func (g *series) shift(s split) part {
	return g.changePart("step", s.row, g.gate("after", s.at, s.gap/6).Set("scale", near(1, 1.2)))
}

// roughSide is rough variation on one side of a change point only.
func (g *series) roughSide(side string, s split) part {
	rough := cov.Leaf("matern12").Set("length", near(2*g.Step, 2)).Set("scale", near(0.3, 1.5))
	return g.changePart("unrest "+side, s.row, cov.Product(rough, g.gate(side, s.at, max(s.gap, g.Span/100))))
}

// noisySide is more noise on one side of a change point. Unlike roughSide it differs
// between rows at one place.
func (g *series) noisySide(side string, s split) part {
	noise := cov.Leaf("white").Set("scale", near(0.3, 1.5))
	return g.changePart("noise "+side, s.row, cov.Product(noise, g.gate(side, s.at, max(s.gap, g.Span/100))))
}

// spike is more noise at one place alone, which the fit then all but ignores.
func (g *series) spike(s split) part {
	reach := min(s.gap, g.Step) / 2
	edge := func(side string, at float64) cov.Tree {
		return cov.Leaf(side).Set("at", param.FixedAt(at)).Set("width", param.FixedAt(reach/20))
	}
	p := g.changePart("outlier", s.row, cov.Product(cov.Leaf("white").Set("scale", near(1, 1.5)), edge("after", s.at-reach), edge("before", s.at+reach)))
	p.role = outlier
	return p
}
