package ockham

import (
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/frame"
	"github.com/ockham-gp/ockham/internal/param"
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
	return warnings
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

// noiseWarnings says so when the model does no better than pure noise would.
func noiseWarnings(d *draft, m *member, o *observations) []string {
	const worthMentioning, enoughRows = 1, 8 // nats, rows
	_, spread := frame.Moments(d.Rows.Y)
	n := float64(len(d.Rows.Y))
	if m.likelihood != Gaussian || m.mean != MeanAverage || d.Noise.Fixed || d.Rows.Noise != nil || spread == 0 || n < enoughRows || len(d.Rows.Y) != len(o.y) {
		return nil
	}
	pureNoise := -n * (math.Log(2*math.Pi*spread*spread) + 1) / 2
	if m.posterior.Report().LogEvidence > pureNoise+worthMentioning {
		return nil
	}
	return []string{fmt.Sprintf("the model finds no pattern: pure noise around the average explains %s as well", o.target)}
}

func (s *Summary) numericalWarnings() []string {
	var warnings []string
	if s.Jitter > 0 {
		warnings = append(warnings, fmt.Sprintf("added jitter of %g times each variance, because with so little noise the covariance matrix is nearly singular", s.Jitter))
	}
	if !s.Converged && s.Sampling == nil {
		warnings = append(warnings, "tuning has not converged, so a better fit may exist; try more restarts or a simpler kernel")
	}
	return warnings
}
