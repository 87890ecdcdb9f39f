package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/spelling"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// scene is a model made ready for the pictures of one call.
type scene struct {
	Options
	ctx       context.Context
	posterior *ockham.Posterior
	summary   ockham.Summary
	inputs    []dataset.Column
	// observation is the best member's.
	observation obs.Model

	training, unseen rows
	// sorted has each input's training values in order, without its gaps.
	sorted [][]float64
	// shown lists the inputs to draw along, the first choice first.
	shown []int
	// varying counts the inputs that are not constant.
	varying int
	// future has the time of each step of the horizon.
	future []float64
	// ahead has those steps with their drivers.
	ahead frame.Points

	trial      *trial // once it has been made
	background func() (*model.Background, error)
}

// rows are observations, with a name for them such as "held-out rows".
type rows struct {
	ockham.Data
	name string
	// total is how many there were before the model kept a sample.
	total int
}

func (r rows) count() int { return len(r.Y) + len(r.Labels) }

// has reports whether a row has a value for input d, and so a place along it.
func (r rows) has(row, d int) bool { return !math.IsNaN(r.X.At(row, d)) }

func newScene(ctx context.Context, p *ockham.Posterior, o Options) (*scene, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if p == nil {
		return nil, errors.New("there is no model to draw; fit or load one")
	}
	o.Level = cmp.Or(o.Level, 0.95)
	s := &scene{Options: o, ctx: ctx, posterior: p, summary: p.Summary(), inputs: p.Inputs(), observation: model.Of(p).Best().Model}
	s.background = sync.OnceValues(func() (*model.Background, error) { return model.Of(p).Background(ctx) })
	s.training = rows{p.Training(), "training rows", s.summary.Rows}
	for d := range s.inputs {
		values := slices.Sorted(slices.Values(frame.Known(mat.Col(nil, d, s.training.X))))
		if values == nil {
			values = []float64{0}
		}
		s.sorted = append(s.sorted, values)
		if s.varies(d) {
			s.varying++
		}
	}
	if err := cmp.Or(s.chooseInputs(), s.chooseUnseen()); err != nil {
		return nil, err
	}
	if o.Horizon > 0 && len(s.inputs) > 1 && !s.hasDrivers() {
		return nil, errors.New("a horizon needs time as the model's only input; give the end of the range instead")
	}
	if s.inputs[0].Levels != nil {
		o.Horizon = 0 // a category has no use for one
	}
	return s, s.continueBy(o.Horizon)
}

func (s *scene) varies(d int) bool { return s.sorted[d][0] < s.sorted[d][len(s.sorted[d])-1] }

func (s *scene) chooseInputs() error {
	names := s.Inputs
	if names == nil && s.varying > 2 {
		for _, r := range s.summary.Relevance {
			names = append(names, r.Name)
		}
	}
	if len(names) == 0 {
		names = s.summary.Inputs
	}
	if s.Inputs == nil && s.hasDrivers() {
		names = slices.Concat(s.summary.Inputs[:1], names)
	}
	for _, name := range names {
		d := spelling.Find(name, s.summary.Inputs)
		if d < 0 {
			return fmt.Errorf("the model has no input %q; %s", name, spelling.Hint(name, s.summary.Inputs))
		}
		if !slices.Contains(s.shown, d) && (s.Inputs != nil || s.varies(d)) {
			s.shown = append(s.shown, d)
		}
	}
	if s.shown == nil {
		s.shown = []int{0}
	}
	return nil
}

func (s *scene) chooseUnseen() error {
	if s.Test == nil {
		if data, ok := s.posterior.HeldOut(); ok {
			s.unseen = rows{data, "held-out rows", s.summary.Holdout.Rows}
		}
		return nil
	}
	test, err := model.Of(s.posterior).Data.Like(*s.Test)
	if err == nil {
		err = test.Suit(s.observation.Likelihood)
	}
	if err != nil {
		return fmt.Errorf("the test rows: %w", err)
	}
	s.unseen = rows{test.Copy(), "test rows", len(test.Y)}
	return nil
}

func (s *scene) isNumeric() bool { return s.summary.Classes == nil }

// borrows reports whether the target has learned from other targets' rows too.
func (s *scene) borrows() bool { return s.summary.Correlations != nil }

// numeric lists the shown inputs that are numbers or dates.
func (s *scene) numeric() []int {
	return slices.DeleteFunc(slices.Clone(s.shown), func(d int) bool { return s.inputs[d].Levels != nil })
}

// commonest returns up to count levels of a category, in their own order.
func (s *scene) commonest(d, count int) []float64 {
	uses := map[float64]int{}
	for _, level := range s.sorted[d] {
		uses[level]++
	}
	levels := slices.Compact(slices.Clone(s.sorted[d]))
	slices.SortStableFunc(levels, func(a, b float64) int { return uses[b] - uses[a] })
	return slices.Sorted(slices.Values(levels[:min(count, len(levels))]))
}

// extent is the range of an input over all the rows that are drawn.
func (s *scene) extent(d int) (low, high float64) {
	low, high = s.sorted[d][0], s.sorted[d][len(s.sorted[d])-1]
	if s.borrows() {
		column := model.Of(s.posterior).Data.Columns[d]
		low, high = column.Min, column.Max
	}
	for i := range s.unseen.count() {
		if s.unseen.has(i, d) {
			low, high = min(low, s.unseen.X.At(i, d)), max(high, s.unseen.X.At(i, d))
		}
	}
	return low, high
}

// predict takes points in the model's own terms. Counts are of a row of the typical
// size, and are then divided by it.
func (s *scene) predict(fitted *model.Posterior, points frame.Points) (*model.Prediction, error) {
	r := model.Request{Level: s.Level, Function: true}
	if s.training.Size != nil {
		r.Size = slices.Repeat([]float64{s.typicalSize()}, points.Len())
	}
	p, err := fitted.Predict(s.ctx, points, r)
	if err == nil && r.Size != nil {
		for _, counts := range [][]float64{p.Mean, p.SD, p.Lower, p.Upper, p.Median, p.Function.Mean, p.Function.Lower, p.Function.Upper} {
			floats.Div(counts, r.Size)
		}
	}
	return p, err
}

// typicalSize is the median of the training rows', or 1 if they have none.
func (s *scene) typicalSize() float64 {
	if s.training.Size == nil {
		return 1
	}
	return slices.Sorted(slices.Values(s.training.Size))[len(s.training.Size)/2]
}

// drawnTarget names what is drawn along the inputs. Counts of unequal sizes compare
// only as rates.
func (s *scene) drawnTarget() string {
	if s.summary.SizeColumn != "" {
		return s.summary.Target + " / " + s.summary.SizeColumn
	}
	return s.summary.Target
}

// drawn is the value of that in row i.
func (r rows) drawn(i int) float64 {
	if r.Size != nil {
		return r.Y[i] / r.Size[i]
	}
	return r.Y[i]
}

// mostDots keeps a drawing small and legible.
const mostDots = 5000

func (r rows) sample(keep func(row int) bool) (chosen []int, label string) {
	return r.sampleOf(mostDots, keep)
}

// sampleOf returns the rows to draw: a seeded choice of those that pass the
// test, if there is one, and the legend's words for them.
func (r rows) sampleOf(most int, keep func(row int) bool) (chosen []int, label string) {
	for i := range r.count() {
		if keep == nil || keep(i) {
			chosen = append(chosen, i)
		}
	}
	if len(chosen) <= most && r.count() == r.total {
		return chosen, r.name
	}
	chosen = frame.Pick(chosen, frame.Subset(len(chosen), most, 0))
	return chosen, fmt.Sprintf("%s (%s of %s)", r.name, words.Grouped(len(chosen)), words.Grouped(r.total))
}

func (r rows) column(d int, chosen []int) []float64 {
	return apply(chosen, func(i int) float64 { return r.X.At(i, d) })
}

func apply[From, To any](values []From, f func(From) To) []To {
	results := make([]To, len(values))
	for i, v := range values {
		results[i] = f(v)
	}
	return results
}

// indices returns 0, 1, … as places on an axis of levels.
func indices(count int) []float64 {
	return apply(frame.All(count), func(i int) float64 { return float64(i) })
}

// zScore is how many standard deviations a normal interval extends each way.
func zScore(level float64) float64 { return math.Sqrt2 * math.Erfinv(level) }
