package figure

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/kernel"
)

const (
	drawnCurves, drawnMaps = 5, 3
	// drawnSide keeps the covariance of a map's points quick to factor.
	drawnSide = 32
)

func (s *scene) hasDraws() bool {
	if len(s.numeric()) == 0 {
		return false
	}
	_, err := s.posterior.Joint(s.ctx, mat.NewDense(1, len(s.inputs), mat.Row(nil, 0, s.training.X)))
	return err == nil || s.ctx.Err() != nil
}

func (s *scene) draws() (chart.Figure, error) {
	const title = "Draws from the posterior"
	along, note := s.numeric()[:1], ""
	if len(s.shown) == 2 && s.hasPlane() {
		along = s.shown
	}
	row, err := s.others(1, along...)
	if err != nil {
		return chart.Figure{}, err
	}
	if s.hides(along...) {
		note = "The other inputs are those of one typical row."
	}
	if model.Of(s.posterior).Best().Kernel.Has("white") {
		note = paragraph(note, "They are rough since each row has a random part of its own: the kernel's white term.")
	}
	if len(along) == 2 {
		m, err := s.mesh(drawnSide)
		if err != nil {
			return chart.Figure{}, err
		}
		functions, label, err := s.drawAt(model.Cross(row, along, m.points()).Matrix(), drawnMaps)
		if err != nil {
			return chart.Figure{}, err
		}
		panels := m.maps(functions, s.functionScale([]float64{mat.Min(functions), mat.Max(functions)}))
		for _, panel := range panels {
			s.addPlaces(panel, s.shown[0], s.shown[1])
		}
		return chart.Figure{Title: title + " of " + label, Note: note, Rows: chart.Grid(drawnMaps, panels...)}, nil
	}
	d := along[0]
	x, err := s.along(0, d, medium)
	if err != nil {
		return chart.Figure{}, err
	}
	points := model.Cross(row, along, frame.Points{x})
	functions, label, err := s.drawAt(points.Matrix(), drawnCurves)
	if err != nil {
		return chart.Figure{}, err
	}
	p, err := s.predict(model.Of(s.posterior), points)
	if err != nil {
		return chart.Figure{}, err
	}
	panel := &chart.Panel{X: s.axis(d), Y: chart.Axis{Label: label}}
	if s.isNumeric() {
		panel.Y = s.targetAxis()
	}
	panel.Add(chart.Band{Label: s.functionLabel(), Color: outerBand, X: x, Lower: p.Function.Lower, Upper: p.Function.Upper})
	if addCurves(panel, x, functions); s.isNumeric() {
		s.addData(panel, d, x)
	}
	s.markPresent(panel, d)
	return single(title, note, panel), nil
}

// drawAt returns functions, in the target's units if it has any, and their name.
func (s *scene) drawAt(x mat.Matrix, usual int) (functions *mat.Dense, label string, err error) {
	functions, err = s.posterior.Draw(s.ctx, x, ockham.DrawOptions{Count: cmp.Or(s.Count, usual), Seed: s.Seed})
	if link := s.observation.Likelihood.Traits().Link; err == nil && link != nil {
		functions.Apply(func(_, _ int, f float64) float64 { return link.Inverse(f) }, functions)
	}
	if !s.isNumeric() {
		return functions, "the latent function for " + s.summary.Classes[len(s.summary.Classes)-1], err
	}
	return functions, s.drawnTarget(), err
}

func addCurves(panel *chart.Panel, x []float64, functions *mat.Dense) {
	for k := range functions.RawMatrix().Rows {
		panel.Add(chart.Line{Pen: chart.Pen{Color: chart.Hue(k % (chart.Hues - 1)), Width: 1}, X: x, Y: functions.RawRowView(k)})
	}
}

// maps shades functions on one scale.
func (m plane) maps(functions *mat.Dense, scale chart.Axis) []*chart.Panel {
	panels := make([]*chart.Panel, functions.RawMatrix().Rows)
	for k := range panels {
		steps := scale.Steps(mat.Min(functions), mat.Max(functions))
		panels[k] = m.panel("", chart.Field{Mesh: m.Mesh, Z: functions.RawRowView(k), Steps: steps, Ramp: chart.Cool})
	}
	return panels
}

func priorUse(inputs int) use { return use{of: "draws from a prior", ends: inputs, random: true} }

// Prior draws random functions from a kernel's prior, as [ockham.DrawPrior]
// does. They run from 0 to 10, unless From and To say otherwise, and are maps
// if those have two values each.
func Prior(ctx context.Context, k kernel.Kernel, options Options) (*Figure, error) {
	const title = "Draws from the prior"
	inputs := max(1, len(options.From), len(options.To))
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if inputs > 2 {
		return nil, errors.New("a prior is drawn along one input or two; give no more ends than that")
	}
	var knots [][]float64
	for d, count := range slices.Repeat([]int{medium.least, drawnSide}[inputs-1:inputs], inputs) {
		low, high, err := options.limits(d, "x"+strconv.Itoa(d+1), 0, 10)
		if err != nil {
			return nil, err
		}
		knots = append(knots, floats.Span(make([]float64, count), low, high))
	}
	note := k.Rounded(3)
	if x := knots[0]; inputs == 1 {
		functions, err := ockham.DrawPrior(ctx, k, mat.NewVecDense(len(x), x), ockham.DrawOptions{Count: cmp.Or(options.Count, drawnCurves), Seed: options.Seed})
		if err != nil {
			return nil, err
		}
		panel := &chart.Panel{X: chart.Axis{Label: "x1"}, Y: chart.Axis{Label: "y"}}
		addCurves(panel, x, functions)
		return finish(single(title, note, panel), options, priorUse(inputs)), nil
	}
	m := plane{chart.Mesh{X: knots[0], Y: knots[1]}, chart.Axis{Label: "x1"}, chart.Axis{Label: "x2"}}
	functions, err := ockham.DrawPrior(ctx, k, m.points().Matrix(), ockham.DrawOptions{Count: cmp.Or(options.Count, drawnMaps), Seed: options.Seed})
	if err != nil {
		return nil, err
	}
	return finish(chart.Figure{Title: title, Note: note, Rows: chart.Grid(drawnMaps, m.maps(functions, chart.Axis{})...)}, options, priorUse(inputs)), nil
}
