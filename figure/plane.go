package figure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/obs"
)

// plane is a mesh over two inputs.
type plane struct {
	chart.Mesh
	x, y chart.Axis
}

// points are the mesh's.
func (m plane) points() frame.Points {
	x := frame.NewPoints(len(m.X)*len(m.Y), 2)
	for i := range x.Len() {
		x[0][i], x[1][i] = m.X[i/len(m.Y)], m.Y[i%len(m.Y)]
	}
	return x
}

func (m plane) panel(title string, layers ...chart.Layer) *chart.Panel {
	m.x.Min, m.x.Max, m.y.Min, m.y.Max = slices.Min(m.X), slices.Max(m.X), slices.Min(m.Y), slices.Max(m.Y)
	return &chart.Panel{Title: title, X: m.x, Y: m.y, Shape: chart.Square, Layers: layers}
}

// field shades values in steps that are even on a scale.
func (m plane) field(z []float64, scale chart.Axis, ramp chart.Ramp) chart.Field {
	return chart.Field{Mesh: m.Mesh, Z: z, Steps: scale.Steps(slices.Min(z), slices.Max(z)), Ramp: ramp, Percent: scale.Percent}
}

// mapped lists the shown inputs that a map can have. Its mesh is too coarse for the seasons of a series.
func (s *scene) mapped() []int { return slices.DeleteFunc(s.numeric(), s.followsRows) }

func (s *scene) hasPlane() bool { return len(s.mapped()) >= 2 }

// mesh spans the first two of those inputs, with a border around the data.
func (s *scene) mesh(side int) (plane, error) {
	const border = 0.06
	var knots [2][]float64
	var axes [2]chart.Axis
	for k, d := range s.mapped()[:2] {
		axes[k] = s.axis(d)
		low, high := s.extent(d)
		ends := axes[k].Spread(2, low, high, border)
		low, high, err := s.limits(k, s.inputs[d].Name, ends[0], ends[1])
		if err != nil {
			return plane{}, err
		}
		knots[k] = axes[k].Spread(side, low, high, 0)
	}
	return plane{chart.Mesh{X: knots[0], Y: knots[1]}, axes[0], axes[1]}, nil
}

// doubtPanel maps the function's standard deviation. Where errors grow with the level it would
// only repeat the map of the mean, so it is then relative.
func (s *scene) doubtPanel(m plane, p *model.Prediction) *chart.Panel {
	const largestShare = 100 // which keeps it finite where the mean is 0
	title, z, scale := "Standard deviation of the function", p.LatentSD, chart.Axis{}
	switch traits, transform := s.observation.Likelihood.Traits(), s.observation.Transform; {
	case traits.Size == obs.Trials:
		title = "Standard deviation of the log odds"
	case traits.Link != nil:
		title = "Standard deviation of the " + traits.Link.Of("rate")
	case transform.Multiplies:
		title, z = "Standard deviation, as a share of the "+shifted("mean", transform), slices.Clone(z)
		for i, mean := range p.Function.Mean {
			z[i] /= max(mean+transform.Shift, z[i]/largestShare, math.SmallestNonzeroFloat64)
		}
		// The shift keeps the steps from being spent on places that are sure to be on a limit.
		scale = byRatio(chart.Axis{Percent: true}, slices.Sorted(slices.Values(z))[len(z)/2], z)
	}
	return m.panel(title, m.field(z, scale, chart.Warm))
}

func (s *scene) plane() (chart.Figure, error) {
	a, b, side := s.mapped()[0], s.mapped()[1], 64
	if s.hides(a, b) {
		side = 28 // each point is an average over many rows
	}
	m, err := s.mesh(side)
	if err != nil {
		return chart.Figure{}, err
	}
	p, err := s.average(m.points(), a, b)
	if err != nil {
		return chart.Figure{}, err
	}
	var panels []*chart.Panel
	note := s.rowsNote(a, b)
	switch classes := s.summary.Classes; {
	case classes == nil:
		if panels = append(panels, m.panel("Mean", m.field(p.Mean, s.functionScale(p.Mean), chart.Cool))); slices.Max(p.LatentSD) > 0 {
			panels = append(panels, s.doubtPanel(m, p))
		}
	case len(classes) == 2:
		z := mat.Col(nil, 1, p.Probabilities)
		panels = append(panels, m.panel("",
			chart.Field{Mesh: m.Mesh, Z: z, Steps: floats.Span(make([]float64, 11), 0, 1), Ramp: chart.Opposed, Percent: true, Label: "probability of " + classes[1]},
			chart.Contour{Pen: chart.Pen{Label: "even odds", Color: chart.Ink, Width: 1.1}, Mesh: m.Mesh, Z: z, Level: 0.5}))
	default:
		panels = append(panels, m.panel("", regions(m.Mesh, p.Probabilities)...))
		note = paragraph("A region has its likeliest class's colour, deeper where that class's probability passes 50%, 70% and 90%.", note)
	}
	for _, panel := range panels {
		s.addPlaces(panel, a, b)
	}
	return chart.Figure{Title: s.drawnTarget() + " by " + m.x.Label + " and " + m.y.Label, Note: note, Rows: chart.Grid(2, panels...)}, nil
}

// regions shades the classes, and draws the borders between them.
func regions(mesh chart.Mesh, probabilities *mat.Dense) []chart.Layer {
	points, classes := probabilities.Dims()
	shading := chart.Regions{Mesh: mesh, Steps: []float64{0.5, 0.7, 0.9}}
	var borders []chart.Layer
	for c := range classes {
		lead := make([]float64, points)
		for i := range lead {
			row := probabilities.RawRowView(i)
			lead[i] = row[c] - max(slices.Max(append([]float64{0}, row[:c]...)), slices.Max(append([]float64{0}, row[c+1:]...)))
		}
		shading.Probabilities = append(shading.Probabilities, mat.Col(nil, c, probabilities))
		borders = append(borders, chart.Contour{Pen: chart.Pen{Color: chart.Ink, Width: 0.7}, Mesh: mesh, Z: lead})
	}
	return append([]chart.Layer{shading}, borders...)
}

// addPlaces marks where the rows lie on a map. A classifier's are in the
// colours of their classes, with the unseen ones ringed.
func (s *scene) addPlaces(panel *chart.Panel, a, b int) {
	const mostPlaces = 1500 // more would hide the map
	crowd := min(mostPlaces, s.training.count()) + min(mostPlaces, s.unseen.count())
	for set, r := range []rows{s.training, s.unseen} {
		chosen, label := r.sampleOf(mostPlaces, func(i int) bool { return r.has(i, a) && r.has(i, b) })
		dots := dotsOf(set, label, r.column(a, chosen), r.column(b, chosen), crowd)
		dots.Crowd, dots.Edged = 3*crowd, true
		switch {
		case len(chosen) == 0:
		case s.isNumeric():
			panel.Add(dots)
		default:
			for c, members := range s.byClass(r, chosen) {
				panel.Add(chart.Dots{Label: s.summary.Classes[c], Color: chart.Hue(c), Marker: c, X: r.column(a, members), Y: r.column(b, members), Crowd: crowd, Edged: true})
			}
			if set == 1 {
				panel.Add(chart.Dots{Label: label, Color: chart.Ink, X: dots.X, Y: dots.Y, Crowd: crowd, Rings: true})
			}
		}
	}
}
