package show

import (
	"fmt"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Summary prints what a fit found, with its warnings on standard error.
func (o *Printer) Summary(s ockham.Summary) error {
	err := o.print(s, func(p *page) { p.summary(s) })
	o.Note(s.Notes...)
	o.Warn(s.Warnings...)
	return err
}

// Comparison prints every model that was weighed.
func (o *Printer) Comparison(s ockham.Summary) error {
	defer o.Warn(s.Warnings...)
	return o.print(s, func(p *page) {
		p.candidates(s.Candidates, true)
		p.scored("Their average, on %s", "held-out row", s.Holdout)
	})
}

// Scores prints those of a model on a table.
func (o *Printer) Scores(s *ockham.Scores) error {
	return o.print(s, func(p *page) { p.scored("On %s", "row", s) })
}

// Validation prints a cross-validation or a backtest.
func (o *Printer) Validation(v *ockham.Validation) error {
	defer o.Warn(v.Warnings...)
	return o.print(v, func(p *page) { p.validation(v) })
}

// Findings says on standard error what lies behind a forecast.
func (o *Printer) Findings(s ockham.Summary, warnings []string) error {
	var p page
	p.explanation(s.Explanation)
	p.scored("On the last %s, which the model has not seen and the forecast starts with", "row", s.Holdout)
	err := p.writeTo(o.Stderr)
	o.Note(s.Notes...)
	o.Warn(warnings...)
	return err
}

// Changes says on standard error what an update did, to a model that goes by time or to another.
func (o *Printer) Changes(c ockham.Changes, byTime bool) {
	if o.Note(c.Notes...); byTime {
		o.Note(fmt.Sprintf("added %s and took %s; %d unchanged", words.Count(c.Added, "new time"), words.Count(c.Revised, "revised value"), c.Unchanged))
	}
	if c.Dropped > 0 {
		o.Note(fmt.Sprintf("forgot %s from before the window", words.Count(c.Dropped, "row")))
	}
}

// Legend says on standard error what each component is.
func (o *Printer) Legend(s ockham.Summary, components []ockham.Component) error {
	var p page
	p.heading("Parts of %s", modelled(s))
	for _, c := range components {
		p.row(c.Name, c.Description)
	}
	return p.writeTo(o.Stderr)
}
