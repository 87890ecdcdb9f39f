package figure

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// The rows that a picture averages over are as many as take about so long.
const (
	leastAveraged, mostAveraged = 12, 256
	averagingSeconds            = 0.15
)

// hides reports whether a picture along some inputs leaves out others that vary. The
// data then lie off the picture, and are not drawn.
func (s *scene) hides(along ...int) bool {
	for d := range s.inputs {
		if s.varies(d) && !slices.Contains(along, d) {
			return true
		}
	}
	return false
}

func (s *scene) averageNote(along ...int) string {
	if s.hides(along...) {
		return "Each prediction and interval is an average over training rows, which keep their other inputs."
	}
	return ""
}

// rowsNote says how a picture along some inputs stands to the rows.
func (s *scene) rowsNote(along ...int) string {
	note, gaps := s.averageNote(along...), 0
	for i := range s.training.count() {
		if slices.ContainsFunc(along, func(d int) bool { return !s.training.has(i, d) }) {
			gaps++
		}
	}
	if gaps > 0 && note == "" {
		note = "Not drawn: " + words.GroupedCount(gaps, "row") + " with a gap."
	}
	if s.borrows() {
		note += " It also learns from the rows of " + list(apply(s.summary.Correlations, func(c ockham.Correlation) string { return c.Target })) + ", which are not drawn."
	}
	return paragraph(note)
}

// others returns up to count rows that supply the inputs which a picture leaves out.
func (s *scene) others(count int, along ...int) (frame.Points, error) {
	if !s.hides(along...) {
		return model.Of(s.posterior).Data.X.Slice(0, 1), nil
	}
	b, err := s.background()
	if err != nil {
		return nil, err
	}
	return b.Rows(count), nil
}

// average is the prediction at each setting of some inputs, over the rows' other inputs.
func (s *scene) average(settings frame.Points, along ...int) (*model.Prediction, error) {
	fitted, count := model.Of(s.posterior), 1
	if s.hides(along...) {
		b, err := s.background()
		if err != nil {
			return nil, err
		}
		fitted, count = b.Posterior, min(max(b.Affords(averagingSeconds, true)/settings.Len(), leastAveraged), mostAveraged)
	}
	others, err := s.others(count, along...)
	if err != nil {
		return nil, err
	}
	p, err := s.predict(fitted, model.Cross(others, along, settings))
	if err != nil {
		return nil, err
	}
	for _, field := range []*[]float64{&p.Mean, &p.SD, &p.Lower, &p.Upper, &p.Median, &p.LatentMean, &p.LatentSD, &p.Function.Mean, &p.Function.Lower, &p.Function.Upper} {
		*field = model.Average(*field, others.Len())
	}
	if each := p.Probabilities; each != nil {
		p.Class, p.Probabilities = nil, mat.NewDense(settings.Len(), len(s.summary.Classes), nil)
		for c := range s.summary.Classes {
			p.Probabilities.SetCol(c, model.Average(mat.Col(nil, c, each), others.Len()))
		}
	}
	return p, nil
}
