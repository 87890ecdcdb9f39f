package fit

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
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/obs"
)

// tuningWarnings are about a draft, its best θ and the members made from it.
func (j job) tuningWarnings(ctx context.Context, d *draft, theta []float64, members []*model.Member) []string {
	if !j.tunes() {
		return unitWarnings(d)
	}
	return slices.Concat(unitWarnings(d), boundWarnings(d, theta, j.Data), noiseWarnings(ctx, d, members, j.Data))
}

// boundWarnings names the lengths and periods that tuning pushed as low as they
// go. Other bounds are met by harmless limits, such as an unused term.
func boundWarnings(d *draft, theta []float64, o *checked.Observations) []string {
	var warnings []string
	for i, slot := range d.Kernel.Slots {
		if slot.Fixed || theta[i] > slot.Lower*1.001 || slot.Prior.Family != param.Flat || o.ConstantTarget() {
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
func noiseWarnings(ctx context.Context, d *draft, members []*model.Member, o *checked.Observations) []string {
	const enoughRows = 8
	const visible, farWorse = 0.02, 2 // spreads of the target
	m := members[0]
	_, spread := frame.Moments(d.Rows.Y)
	switch {
	case !obs.Adds(m.Likelihood) || d.Rows.Noise != nil || spread == 0 || len(d.Rows.Y) != len(o.Y):
		return nil
	case m.Interpolates() && misfit(ctx, m, d.Rows) > visible*spread:
		return []string{fmt.Sprintf("the model cannot pass through every row, as a noise of 0 asks, and its error bars are too narrow: it misses them by about %.2g; let the noise be fitted", misfit(ctx, m, d.Rows))}
	case d.Noise().Fixed || len(o.Y) < enoughRows:
		return nil
	case m.Mean == model.MeanZero && m.Noise() > farWorse*spread:
		return []string{fmt.Sprintf("the model fits %s far worse than its plain average would; leave out the zero mean, and the values given for the kernel or the prior", o.Target)}
	case m.Mean != model.MeanAverage || findsPattern(ctx, members, o, spread):
		return nil
	}
	warning := fmt.Sprintf("the model finds no pattern: pure noise around the average explains %s as well", o.Target)
	uncentred := m.Kernel.Any(func(leaf cov.Tree) bool {
		return leaf.Name == "polynomial" || leaf.Name == "linear" && leaf.Values["center"] == nil
	})
	const far = 100 // spreads
	if d := slices.IndexFunc(o.Columns, func(c frame.Column) bool { return c.Min < c.Max && math.Abs(c.Mean) > far*c.Spread }); d >= 0 && uncentred {
		warning += fmt.Sprintf("; but the kernel is centred on 0, far from column %s, so try a linear or polynomial basis in its place", o.Columns[d].Name)
	}
	return []string{warning}
}

// findsPattern reports whether some member explains the rows better than noise of their
// spread does. A bound or an approximation can fall short of that and still follow them,
// so there the function must be flat too.
func findsPattern(ctx context.Context, members []*model.Member, o *checked.Observations, spread float64) bool {
	const worthMentioning, flat, sampled = 1, 0.1, 256 // nats, spreads, rows
	ofNoise := -float64(len(o.Y)) * (math.Log(2*math.Pi*spread*spread) + 1) / 2
	if slices.ContainsFunc(members, func(m *model.Member) bool { return m.Posterior.Report().LogEvidence > ofNoise+worthMentioning }) {
		return true
	}
	if members[0].Report().Kind == engine.Exact {
		return false
	}
	_, explained := frame.Moments(members[0].Response(ctx, o.X.Pick(frame.Spaced(len(o.Y), sampled)), 0))
	return explained > flat*spread
}

// misfit is the root mean square by which a member misses some of its own rows.
func misfit(ctx context.Context, m *model.Member, rows engine.Rows) float64 {
	const sampled = 64
	some := rows.Pick(frame.Spaced(len(rows.Y), sampled))
	return floats.Distance(m.Response(ctx, some.X, 0), some.Y, 2) / math.Sqrt(float64(len(some.Y)))
}

// countWarnings checks the model at some training rows. Pearson's statistic, the
// mean of squared errors over predicted variances, is at most about 1 if the model
// is right. A mean far above every count is owed to the far tail of the rate.
func countWarnings(ctx context.Context, p *model.Posterior) (warnings []string) {
	const mostRows, excessive = 500, 2
	if p.Best().Likelihood.Traits().Values != obs.Counts {
		return nil
	}
	rows := frame.Spaced(len(p.Data.Y), mostRows)
	alone := model.Posterior{Data: p.Data, Members: []*model.Member{new(*p.Best())}}
	alone.Best().Weight = 1
	predicted, err := alone.Predict(ctx, p.Data.X.Pick(rows), model.Request{Size: frame.Pick(p.Data.Size, rows)})
	if err != nil {
		return []string{err.Error()}
	}
	var dispersion, largestMean float64
	for k, i := range rows {
		mean, sd := predicted.Mean[k], predicted.SD[k]
		z := (p.Data.Y[i] - mean) / max(sd, 1e-3)
		dispersion, largestMean = dispersion+z*z/float64(len(rows)), max(largestMean, mean)
	}
	if dispersion > excessive {
		cure := "a kernel with a white term, under the laplace or ep engine"
		if l := p.Best().Likelihood; l.Traits().Size == obs.Exposure && obs.Slots(l, 1) == nil {
			cure = "the negbin likelihood"
		}
		warnings = append(warnings, fmt.Sprintf("%s varies %.3g times as much as the model expects, so its intervals are too narrow; use %s", p.Data.Target, dispersion, cure))
	}
	if largestMean > 10*(1+slices.Max(p.Data.Y)) {
		warnings = append(warnings, fmt.Sprintf("the rate is so uncertain that a mean reaches %.3g, far above every count seen, as it can among many zeros; go by lower and upper, not by mean and sd", largestMean))
	}
	return warnings
}
