package ockham

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// warnings are about the data alone.
func (o *observations) warnings() []string {
	if len(o.y) == 1 {
		return []string{"one row cannot show how the function varies, so the error bars reflect only the kernel's starting values"}
	}
	var warnings, constant []string
	if o.constantTarget() {
		warnings = append(warnings, fmt.Sprintf("%s is the same in every row, so the model expects that value everywhere", o.target))
	}
	for _, c := range o.Columns {
		if c.Min == c.Max {
			constant = append(constant, c.Name)
		}
	}
	if len(constant) == 1 {
		warnings = append(warnings, fmt.Sprintf("column %s is the same in every row, so its effect cannot be learnt", constant[0]))
	} else if constant != nil {
		warnings = append(warnings, fmt.Sprintf("%d columns are the same in every row, so their effects cannot be learnt; the first is %s", len(constant), constant[0]))
	}
	return append(warnings, o.strayWarnings()...)
}

// strayWarnings names values that lie far from the rest of their column, as a
// slip or a marker such as -999 does. One is enough to ruin a Gaussian fit.
func (o *observations) strayWarnings() []string {
	const mostNamed = 3
	var warnings []string
	check := func(name string, values []float64, low, high float64) {
		for _, ends := range [][2]float64{{low, high}, {high, low}} {
			if rows, next := stray(values, ends[0], ends[1]); rows > 0 && len(warnings) < mostNamed {
				warnings = append(warnings, fmt.Sprintf("%s is %g in %d of %d rows, far from its other values (%g to %g); if that is a slip or marks a missing value, correct it or leave it out",
					name, ends[0], rows, len(values), min(next, ends[1]), max(next, ends[1])))
			}
		}
	}
	if o.classes == nil {
		check(o.target, o.y, slices.Min(o.y), slices.Max(o.y))
	}
	for d, c := range o.Columns {
		if !c.IsCategory() && c.Calendar == nil {
			check(c.Name, o.X[d], c.Min, c.Max)
		}
	}
	return warnings
}

// stray counts the values at one end of a column, if they are few and the gap to
// the next value is over three times the range of all the others.
func stray(values []float64, end, otherEnd float64) (rows int, next float64) {
	const leastOthers, mostShare = 12, 0.2
	reach, next := math.Abs(end-otherEnd)/4, otherEnd
	for _, v := range values {
		switch distance := math.Abs(v - otherEnd); {
		case v == end:
			rows++
		case distance >= reach:
			return 0, 0
		case distance > math.Abs(next-otherEnd):
			next = v
		}
	}
	if next == otherEnd || len(values)-rows < leastOthers || float64(rows) > mostShare*float64(len(values)) {
		return 0, 0 // with two values it is an indicator
	}
	return rows, next
}

func (o *observations) constantTarget() bool { return slices.Min(o.y) == slices.Max(o.y) }

// boundWarnings names the lengths and periods that tuning pushed as low as they
// go. Other bounds are met by harmless limits, such as an unused term.
func boundWarnings(d *draft, theta []float64, o *observations) []string {
	var warnings []string
	for i, slot := range d.Kernel.Slots {
		if slot.Fixed || theta[i] > slot.Lower*1.001 || slot.Prior.Family != param.Flat || o.constantTarget() {
			continue
		}
		switch slot.Role {
		case param.Length:
			warnings = append(warnings, fmt.Sprintf("%s is far shorter than the spacing of the rows, so that term acts as noise", slot.Name))
		case param.Period:
			warnings = append(warnings, fmt.Sprintf("%s is as short as the spacing of the rows can show; the true period may be shorter", slot.Name))
		}
	}
	return warnings
}

// unitWarnings names the periods given on dates that outlast the data, as one
// meant in days does when it is written bare.
func unitWarnings(d *draft) []string {
	var warnings []string
	for _, slot := range d.Kernel.Slots {
		if slot.Role != param.Period || !slot.Given || slot.Column < 0 {
			continue
		}
		if c := d.Kernel.Columns[slot.Column]; c.Calendar != nil && slot.Start > 2*(c.Max-c.Min) {
			warnings = append(warnings, fmt.Sprintf("%s is %g years, over twice the span of column %s; a bare number on dates means years, so write days as in 7d and hours as in 24h",
				slot.Name, slot.Start, c.Name))
		}
	}
	return warnings
}

// noiseWarnings says so when a tuned model has taken the data for noise.
func noiseWarnings(ctx context.Context, d *draft, m *member, o *observations) []string {
	const worthMentioning, enoughRows = 1, 8 // nats, rows
	const visible, farWorse = 0.02, 2        // spreads of the target
	_, spread := frame.Moments(d.Rows.Y)
	n := float64(len(d.Rows.Y))
	switch {
	case m.likelihood != Gaussian || d.Rows.Noise != nil || spread == 0 || len(d.Rows.Y) != len(o.y):
		return nil
	case m.noise == 0 && !hasWhite(m.kernel) && misfit(ctx, m, d.Rows) > visible*spread:
		return []string{fmt.Sprintf("the model cannot pass through every row, as a noise of 0 asks, and its error bars are too narrow: it misses them by about %.2g; let the noise be fitted", misfit(ctx, m, d.Rows))}
	case d.Noise.Fixed || n < enoughRows:
		return nil
	case m.mean == MeanZero && m.noise > farWorse*spread:
		return []string{fmt.Sprintf("the model fits %s far worse than its plain average would; leave out the zero mean, and the values given for the kernel or the prior", o.target)}
	case m.mean != MeanAverage || m.posterior.Report().LogEvidence > worthMentioning-n*(math.Log(2*math.Pi*spread*spread)+1)/2:
		return nil
	}
	warning := fmt.Sprintf("the model finds no pattern: pure noise around the average explains %s as well", o.target)
	uncentred := m.kernel.Any(func(leaf cov.Tree) bool {
		return leaf.Name == "polynomial" || leaf.Name == "linear" && leaf.Values["center"] == nil
	})
	const far = 100 // spreads
	if d := slices.IndexFunc(o.Columns, func(c frame.Column) bool { return c.Min < c.Max && math.Abs(c.Mean) > far*c.Spread }); d >= 0 && uncentred {
		warning += fmt.Sprintf("; but the kernel is centred on 0, far from column %s, so try a linear or polynomial basis in its place", o.Columns[d].Name)
	}
	return []string{warning}
}

// misfit is the root mean square by which a member misses some of its own rows.
func misfit(ctx context.Context, m *member, rows engine.Rows) float64 {
	const sampled = 64
	some := rows.Pick(frame.Spaced(len(rows.Y), sampled))
	return floats.Distance(m.response(ctx, some.X, 0), some.Y, 2) / math.Sqrt(float64(len(some.Y)))
}

func (s *Summary) numericalWarnings(unsettled bool) []string {
	var warnings []string
	if s.Jitter > 0 {
		warnings = append(warnings, fmt.Sprintf("added jitter of %g times each variance, because with so little noise the covariance matrix is nearly singular", s.Jitter))
	}
	if !s.Converged && s.Sampling == nil && !unsettled {
		warnings = append(warnings, "tuning has not converged, so a better fit may exist; try more restarts or a simpler kernel")
	}
	return warnings
}
