package show

import (
	"encoding/json"
	"fmt"

	"github.com/ockham-gp/ockham"
)

// TargetSummaries is Summary for several targets.
func (o *Printer) TargetSummaries(names []string, all []ockham.Summary) error {
	var warnings []string
	for t, s := range all {
		o.Note(prefixed(names[t], s.Notes)...)
		warnings = append(warnings, prefixed(names[t], s.Warnings)...)
	}
	return printEach(o, names, all, warnings, func(p *page, _ string, s ockham.Summary) {
		if s.Correlations != nil {
			s.Kernel = "" // it is that of all the targets, and long
		}
		p.summary(s)
	})
}

// TargetScores is Scores for several targets.
func (o *Printer) TargetScores(names []string, all []*ockham.Scores) error {
	return printEach(o, names, all, nil, func(p *page, name string, s *ockham.Scores) {
		p.heading("%s", name)
		p.scored("On %s", "row", s)
	})
}

// TargetValidations is Validation for several targets, which have the same warnings.
func (o *Printer) TargetValidations(names []string, all []*ockham.Validation) error {
	return printEach(o, names, all, all[0].Warnings, func(p *page, name string, v *ockham.Validation) {
		p.heading("%s", name)
		p.validation(v)
	})
}

func prefixed(name string, lines []string) (all []string) {
	for _, line := range lines {
		all = append(all, name+": "+line)
	}
	return all
}

// printEach prints a result for each target. In JSON its fields start with the target's name.
func printEach[T any](o *Printer, names []string, results []T, warnings []string, forPeople func(*page, string, T)) error {
	defer o.Warn(warnings...)
	object := map[string]any{"targets": names, "warnings": append([]string{}, warnings...)}
	for t, result := range results {
		var fields map[string]json.RawMessage
		encoded, err := json.Marshal(result)
		if err == nil {
			err = json.Unmarshal(encoded, &fields)
		}
		if err != nil {
			return err
		}
		for name, value := range fields {
			if name = names[t] + "_" + name; object[name] != nil && o.JSON {
				return fmt.Errorf("two targets would both have a field %s; rename one", name)
			}
			object[name] = value
		}
	}
	return o.print(object, func(p *page) {
		for t, result := range results {
			forPeople(p, names[t], result)
		}
	})
}

func (p *page) correlations(all []ockham.Correlation) {
	if len(all) > 0 {
		p.heading("How it correlates")
		p.row("with", "function", "noise")
	}
	for _, c := range all {
		p.row(c.Target, fmt.Sprintf("%+.2f", c.Function), fmt.Sprintf("%+.2f", c.Noise))
	}
}
