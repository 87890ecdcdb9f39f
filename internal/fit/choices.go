package fit

import (
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// inputChoices says in plain words how an automatic model treats the inputs.
func (j job) inputChoices(r recipe) (choices []string) {
	var warped, gapped, effects []string
	for d, in := range r.Encoding {
		if in.Apart {
			effects = append(effects, j.Data.Columns[d].Name)
		}
		if in.Width != 0 {
			warped = append(warped, j.Data.Columns[d].Name)
		}
		if slices.ContainsFunc(j.Data.X[d], math.IsNaN) {
			gapped = append(gapped, j.Data.Columns[d].Name)
		}
	}
	for _, effect := range r.Effects {
		effects = append(effects, j.Data.Columns[effect.Column].Name)
	}
	if gapped != nil {
		choices = append(choices, "Rows with gaps in "+words.List(gapped)+" are used, and a gap may itself tell something.")
	}
	if warped != nil {
		choices = append(choices, "The long tail of "+words.List(warped)+" is drawn in, as by a logarithm; lengths hold at the median.")
	}
	terms := r.Kernel.Operands(cov.SumName)
	shares := slices.ContainsFunc(terms, func(t cov.Tree) bool {
		return len(t.Values["length"]) == 1 && t.Values["length"][0].Kind == param.Shared
	})
	switch own := len(terms[0].On); {
	case !j.isWide():
	case shares:
		choices = append(choices, "The inputs are too many for a length each, so they share one; any that stand out are also read apart.")
	case own > 0 && own+len(effects) < len(j.Data.Columns):
		choices = append(choices, fmt.Sprintf("It reads %d of the %d inputs; the rest tell no more than chance would.", own, len(j.Data.Columns)))
	}
	if len(terms) > 1 && !r.Kernel.Has("white") && (!j.isWide() || !shares || len(terms) > 2) {
		choices = append(choices, "Inputs have effects of their own, beside the surface on which they interact.")
	}
	if effects != nil {
		choices = append(choices, "Each level of "+words.List(effects)+" adds an effect of its own, shrunk towards zero.")
	}
	return choices
}

// observationChoices does the same for the transform and the limits.
func (j job) observationChoices(m obs.Model, reached bool) (choices []string) {
	say, target := sayer(&choices), j.Data.Target
	say(m.Transform != obs.None && m.Transform.Shift == 0, "It models the %s of %s.", m.Transform.Noun, target)
	say(m.Transform.Shift != 0, "It models the %s of %s + %g.", m.Transform.Noun, target, m.Transform.Shift)
	if l := m.Limits; l != nil {
		say(frame.Finite(l.Low), "No prediction of %s is below %g.", target, l.Low)
		say(frame.Finite(l.High), "No prediction of %s is above %g.", target, l.High)
		say(reached, "A row on a limit says only that the limit was reached.")
		say(l.Whole, "Bounds are whole numbers, as %s is.", target)
	}
	return choices
}

func sayer(choices *[]string) func(when bool, format string, args ...any) {
	return func(when bool, format string, args ...any) {
		if when {
			*choices = append(*choices, fmt.Sprintf(format, args...))
		}
	}
}

// targetChoices adds those for the noise.
func (j job) targetChoices(t *trial, copies int) []string {
	r := t.recipe
	choices := j.observationChoices(r.Model, slices.ContainsFunc(frame.Pick(j.Data.Y, frame.Others(len(j.Data.Y), t.wild)), r.Limits.Reached))
	say := sayer(&choices)
	var noisy []string
	for _, curve := range r.LogNoise {
		noisy = append(noisy, r.Encoding.Nouns(j.Data.Columns)[curve.Column])
	}
	say(noisy != nil, "The size of the noise varies with %s.", words.List(noisy))
	_, heavy := r.Likelihood.(obs.HeavyTailed)
	say(heavy, "The noise has heavy tails, so a stray row counts for little.")
	say(copies > 0, "Rows that repeat an earlier one exactly (%d) count once.", copies)
	return choices
}
