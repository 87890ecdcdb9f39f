package tabular

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/text/notation"
)

// takeTargets takes the column of that name, or else those of a list.
func (b *builder) takeTargets(s Selection) (err error) {
	if !strings.Contains(s.Target, ",") || find(b.names, s.Target) >= 0 {
		b.target, err = b.take(s.Target, b.option.target)
		return err
	}
	if b.series {
		return fault.Model("there is no column %s, and a forecast or a backtest takes one target; give %s one column", quote(s.Target), b.option.target)
	}
	names, err := csv.NewReader(strings.NewReader(s.Target)).Read()
	if err != nil { // a name may hold a quote, as pipe 5" does
		names = strings.Split(s.Target, ",")
	}
	for _, name := range names {
		c, err := b.take(name, b.option.target)
		switch {
		case err != nil:
			return err
		case c == nil:
			return fault.Model("%s is %s, which has an empty name; put one comma between two targets", b.option.target, quote(s.Target))
		case c.kind == empty:
			return fault.Cell(-1, b.names[c.index], "the target %s has no values; leave it out of %s", quote(b.names[c.index]), b.option.target)
		case c.kind == text || c.kind == dates || s.Classify:
			return fault.Cell(-1, b.names[c.index], "several targets must all be numbers, and %s is taken for classes or dates; fit it alone", quote(b.names[c.index]))
		}
		b.targets = append(b.targets, c)
	}
	b.target = b.targets[0]
	return nil
}

// readTargets counts a row as incomplete only if it has none of them.
func (b *builder) readTargets() error {
	if b.targets == nil {
		b.target.result = !b.series
		return b.readColumn(b.target, make([]float64, b.Rows()), b.option.classify)
	}
	for _, c := range b.targets {
		c.keepsGaps, c.result = true, true
		if err := b.readColumn(c, make([]float64, b.Rows()), ""); err != nil {
			return err
		}
	}
	for row := range b.incomplete {
		if !slices.ContainsFunc(b.targets, func(c *column) bool { return !math.IsNaN(c.values[row]) }) {
			b.incomplete[row] = true
			for _, c := range b.targets {
				b.gaps.add(b.names[c.index])
			}
		}
	}
	return nil
}

func (b *builder) targetUnits() map[string]string {
	units := map[string]string{}
	for _, c := range b.targets {
		if unit := c.written.Unit; unit != "" {
			units[b.names[c.index]] = unit
		}
	}
	return units
}

// target describes a target's column, with the unit that it had in training.
func (l Layout) target(name string) dataset.Column {
	var trained notation.Column
	if len(l.Inputs) > 0 {
		trained = notation.Open(l.Inputs[0].Notation)
	}
	return dataset.Column{Name: name, Notation: notation.Seal(notation.Column{Unit: cmp.Or(trained.TargetUnits[name], trained.TargetUnit)})}
}

// bindTargets makes a field, under the model's name, for each of several targets that the file has.
func (s *Stream) bindTargets() error {
	for _, name := range s.layout.Targets {
		if j := find(s.in.names, name); j >= 0 {
			f, err := s.newField(s.layout.target(name), j, false)
			if err != nil {
				return err
			}
			f.name, s.targets = name, append(s.targets, f)
		}
	}
	if s.layout.Targets != nil && s.targets == nil {
		return fmt.Errorf("there is none of the model's targets (%s); add a column for one at least, under a header that names it", quoteSome(s.layout.Targets))
	}
	return nil
}
