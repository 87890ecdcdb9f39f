package figure

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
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

func (m plane) field(z []float64, ramp chart.Ramp) chart.Field {
	return chart.Field{Mesh: m.Mesh, Z: z, Steps: chart.Steps(slices.Min(z), slices.Max(z)), Ramp: ramp}
}

func (s *scene) hasPlane() bool { return len(s.numeric()) >= 2 }

// mesh spans the first two numeric inputs, with a border around the data.
func (s *scene) mesh(side int) (plane, error) {
	const border = 0.06
	var knots [2][]float64
	for k, d := range s.numeric()[:2] {
		low, high := s.extent(d)
		low, high, err := s.limits(k, s.inputs[d].Name, low-border*(high-low), high+border*(high-low))
		if err != nil {
			return plane{}, err
		}
		knots[k] = floats.Span(make([]float64, side), low, high)
	}
	return plane{chart.Mesh{X: knots[0], Y: knots[1]}, s.axis(s.numeric()[0]), s.axis(s.numeric()[1])}, nil
}

func (s *scene) plane() (chart.Figure, error) {
	a, b, side := s.numeric()[0], s.numeric()[1], 64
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
	note := s.averageNote(a, b)
	switch classes := s.summary.Classes; {
	case classes == nil:
		spread := "Standard deviation of the function"
		if traits := s.observation.Likelihood.Traits(); traits.Size == obs.Trials {
			spread = "Standard deviation of the log odds"
		} else if traits.Link != nil {
			spread = "Standard deviation of the " + traits.Link.Of("rate")
		}
		if panels = append(panels, m.panel("Mean", m.field(p.Mean, chart.Cool))); slices.Max(p.LatentSD) > 0 {
			panels = append(panels, m.panel(spread, m.field(p.LatentSD, chart.Warm)))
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
