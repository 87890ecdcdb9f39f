package figure

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/obs"
)

// evidenceSteps are in nats below the peak. They double, because the evidence
// is flat on top and falls steeply far away.
var evidenceSteps = []float64{-64, -32, -16, -8, -4, -2, -1, -0.5, 0}

// free lists the parameters that a surface can vary.
func (s *scene) free() []ockham.Parameter {
	return slices.DeleteFunc(slices.Clone(s.summary.Parameters), func(p ockham.Parameter) bool { return p.Value == 0 })
}

func (s *scene) hasEvidence() bool {
	return s.summary.EvidenceKind != ockham.EvidenceNone && !s.borrows() && s.training.count() == s.summary.Rows && (len(s.free()) >= 2 || s.Parameters != nil)
}

// evidenceAxes are by default the length of the input that matters most, and
// the noise: the pair whose trade gives rival optima.
func (s *scene) evidenceAxes() []ockham.Axis {
	if s.Parameters != nil {
		return slices.Clone(s.Parameters)
	}
	names := apply(s.free(), func(p ockham.Parameter) string { return p.Name })
	second := []string{"noise", ".scale", ""}
	if _, heavy := s.observation.Likelihood.(obs.HeavyTailed); heavy || model.Of(s.posterior).Best().LogNoise != nil {
		second = second[1:] // the rows' own variances hold much of the noise, and would not change with it
	}
	var axes []ockham.Axis
	for _, endings := range [][]string{{".length[" + s.inputs[s.shown[0]].Name + "]", ".length", ""}, second} {
		for _, ending := range endings {
			if i := slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix(name, ending) }); i >= 0 {
				axes, names = append(axes, ockham.Axis{Name: names[i]}), slices.Delete(names, i, i+1)
				break
			}
		}
	}
	return axes
}

// fitted is zero for a name that the model lacks, which Surface then refuses.
func (s *scene) fitted(name string) float64 {
	if i := slices.IndexFunc(s.summary.Parameters, func(p ockham.Parameter) bool { return p.Name == name }); i >= 0 {
		return s.summary.Parameters[i].Value
	}
	return 0
}

// axisValues cuts an axis's usual range down to where the evidence is not negligible.
func (s *scene) axisValues(name, other string) ([]float64, error) {
	profile, err := s.posterior.Surface(s.ctx, ockham.Axis{Name: name}, ockham.Axis{Name: other, Values: []float64{s.fitted(other)}})
	if err != nil {
		return nil, err
	}
	values, heights := profile.A.Values, mat.Col(nil, 0, profile.LogEvidence)
	first, last, floor := len(values)/2, len(values)/2, slices.Max(heights)+evidenceSteps[1]
	for i, height := range heights {
		if height > floor {
			first, last = min(first, i), max(last, i)
		}
	}
	side := 41
	if s.summary.Rows > 300 {
		side = max(13, 41*300/s.summary.Rows)
	}
	low, high := values[max(0, first-1)], values[min(len(values)-1, last+1)]
	if byRatios(values) {
		return floats.LogSpan(make([]float64, side), low, high), nil
	}
	return floats.Span(make([]float64, side), low, high), nil
}

// byRatios reports whether rising values spread out as a logarithmic axis's do.
func byRatios(values []float64) bool {
	last := len(values) - 1
	return values[0] > 0 && values[last]-values[last-1] > 1.000001*(values[1]-values[0])
}

func (s *scene) evidence() (chart.Figure, error) {
	axes := s.evidenceAxes()
	for k, axis := range axes {
		var err error
		if axes[k].Values = slices.Compact(slices.Sorted(slices.Values(axis.Values))); len(axis.Values) == 0 {
			axes[k].Values, err = s.axisValues(axis.Name, axes[1-k].Name)
		}
		if err == nil && len(axes[k].Values) < 2 {
			err = fmt.Errorf("%s has only one value to be drawn at; give several, or none", axis.Name)
		}
		if err != nil {
			return chart.Figure{}, err
		}
	}
	surface, err := s.posterior.Surface(s.ctx, axes[0], axes[1])
	if err != nil {
		return chart.Figure{}, err
	}
	peak := mat.Max(surface.LogEvidence)
	if math.IsInf(peak, -1) {
		return chart.Figure{}, errors.New("the evidence cannot be computed anywhere in these ranges; move them nearer the fitted values")
	}
	z := apply(surface.LogEvidence.RawMatrix().Data, func(v float64) float64 { return max(v-peak, 8*evidenceSteps[0]) })
	m := plane{
		chart.Mesh{X: axes[0].Values, Y: axes[1].Values},
		chart.Axis{Label: axes[0].Name, Log: byRatios(axes[0].Values)}, chart.Axis{Label: axes[1].Name, Log: byRatios(axes[1].Values)},
	}
	panel := m.panel("",
		chart.Field{Mesh: m.Mesh, Z: z, Steps: evidenceSteps, Ramp: chart.Cool, Label: "log evidence, from its peak"},
		chart.Dots{Label: "fitted values", Color: chart.Ink, Marker: 3, Edged: true, X: []float64{s.fitted(axes[0].Name)}, Y: []float64{s.fitted(axes[1].Name)}})
	note := fmt.Sprintf("The peak is %.2f. The palest shade has no floor.", peak)
	if len(s.summary.Parameters) > 2 {
		note += " The other hyperparameters keep their fitted values."
	}
	return single("The evidence over "+axes[0].Name+" and "+axes[1].Name, note, panel), nil
}
