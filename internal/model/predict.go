package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/obs"
)

// DefaultLevel is the probability inside an interval, unless another is asked for.
const DefaultLevel = 0.95

// Request says what to predict. The root package documents the first three fields.
type Request struct {
	Level   float64
	NoiseSD []float64
	Loss    mat.Matrix
	// Size, if set, has each row's checked exposure or trials. Without it a count is of one unit.
	Size []float64
	// Truth, if set, has each row's observed target.
	Truth []float64
	// Function asks for Prediction.Function.
	Function bool
	// Draws, if set, is how many a Total has.
	Draws int
	Tails
}

// Prediction has an entry in each field that applies for every row asked about.
type Prediction struct {
	Mean, SD, Lower, Upper, Median []float64
	LatentMean, LatentSD           []float64
	Class                          []string
	Probabilities                  *mat.Dense
	// Function is in the target's units, with no noise.
	Function struct{ Mean, Lower, Upper []float64 }
	// Quantiles, Above and Below answer the Request's Tails.
	Quantiles    [][]float64
	Above, Below []float64
	// LogDensity and StandardScore are those of a numeric Truth.
	Truth, LogDensity, StandardScore []float64
	// Baseline predicts the same Truth with no inputs. It has only a Mean, or Probabilities.
	Baseline *Prediction
	// Naive is set if that is the seasonal-naive forecast.
	Naive *Naive
}

func (out *Prediction) numbers() (fields []*[]float64) {
	for k := range out.Quantiles {
		fields = append(fields, &out.Quantiles[k])
	}
	return append(fields, &out.Mean, &out.SD, &out.Lower, &out.Upper, &out.Median, &out.LatentMean, &out.LatentSD, &out.Above, &out.Below)
}

// Append adds the rows of a numeric prediction that answers a like request, with no Truth.
func (out *Prediction) Append(more *Prediction) {
	if out.Quantiles == nil && more.Quantiles != nil {
		out.Quantiles = make([][]float64, len(more.Quantiles))
	}
	from := more.numbers()
	for k, field := range out.numbers() {
		*field = append(*field, *from[k]...)
	}
}

// Pick returns some rows of such a prediction.
func (out Prediction) Pick(rows []int) *Prediction {
	out.Quantiles = slices.Clone(out.Quantiles)
	for _, field := range out.numbers() {
		*field = frame.Pick(*field, rows)
	}
	return &out
}

// Point is one row of a numeric Prediction.
type Point struct{ Mean, SD, Lower, Upper, LatentSD, Median float64 }

// Predict gives the predictive distribution at each point.
func (p *Posterior) Predict(ctx context.Context, x frame.Points, r Request) (*Prediction, error) {
	if err := p.settle(&r, x.Len()); err != nil {
		return nil, err
	}
	if p.Data.Classes != nil {
		return p.predictClasses(ctx, x, r)
	}
	return p.predictNumbers(ctx, x.Len(), latentAt(ctx, x), r)
}

// settle checks a request about so many rows, and fills in its defaults.
func (p *Posterior) settle(r *Request, rows int) error {
	if r.Level = cmp.Or(r.Level, DefaultLevel); !(r.Level > 0 && r.Level < 1) {
		return fmt.Errorf("the level is %g; give a probability between 0 and 1, such as 0.95", r.Level)
	}
	if err := cmp.Or(checked.Noise(r.NoiseSD, rows), r.check(p.Data.Classes != nil)); err != nil || p.Data.Classes != nil {
		return err
	}
	if r.Loss != nil {
		return errors.New("a loss matrix decides between classes, and this model predicts numbers; leave it out")
	}
	if typical := p.Data.TypicalNoise(); r.NoiseSD == nil && typical > 0 {
		r.NoiseSD = slices.Repeat([]float64{typical}, rows)
	}
	return nil
}

// adapt gives row i its known noise and its size.
func (r Request) adapt(i int, y obs.Mixture) {
	if r.NoiseSD != nil {
		y.AddKnown(r.NoiseSD[i])
	}
	if r.Size != nil {
		y.SetSize(r.Size[i])
	}
}

func (p *Posterior) predictNumbers(ctx context.Context, n int, latent source, r Request) (*Prediction, error) {
	fields := frame.NewPoints(n, 5)
	out := &Prediction{Mean: fields[0], SD: fields[1], Lower: fields[2], Upper: fields[3], Median: fields[4], Truth: r.Truth}
	if out.makeLatent(n, r); r.Truth != nil {
		out.LogDensity, out.StandardScore = make([]float64, n), make([]float64, n)
	}
	out.makeTails(n, r.Tails)
	return out, p.mixInParallel(ctx, n, latent, func(i int, y obs.Mixture) error {
		r.adapt(i, y)
		point := describePoint(y, r.Level)
		out.Mean[i], out.SD[i], out.Lower[i], out.Upper[i], out.Median[i] = point.Mean, point.SD, point.Lower, point.Upper, point.Median
		if out.setLatent(i, y, r); r.Truth != nil {
			out.LogDensity[i], out.StandardScore[i] = y.LogDensity(r.Truth[i]), y.StandardScore(r.Truth[i])
		}
		point.LatentSD = out.LatentSD[i]
		return cmp.Or(point.check(i), out.setTails(i, y, r.Tails))
	})
}

func (out *Prediction) makeLatent(n int, r Request) {
	if out.LatentMean, out.LatentSD = make([]float64, n), make([]float64, n); r.Function {
		out.Function.Mean, out.Function.Lower, out.Function.Upper = make([]float64, n), make([]float64, n), make([]float64, n)
	}
}

func (out *Prediction) setLatent(i int, y obs.Mixture, r Request) {
	if out.LatentMean[i], out.LatentSD[i] = y.Latent(); r.Function {
		point, f := describePoint(y.Noiseless(), r.Level), &out.Function
		f.Mean[i], f.Lower[i], f.Upper[i] = point.Mean, point.Lower, point.Upper
	}
}

// distribution is that of a row or of a total.
type distribution interface {
	Moments() (mean, sd float64)
	Quantile(p float64) float64
	Above(y float64) float64
	Below(y float64) float64
}

// describePoint leaves out LatentSD.
func describePoint[D distribution](y D, level float64) Point {
	point := Point{Lower: y.Quantile((1 - level) / 2), Upper: y.Quantile((1 + level) / 2), Median: y.Quantile(0.5)}
	point.Mean, point.SD = y.Moments()
	return point
}

func (point Point) check(row int) error {
	return checkOverflow("prediction", row, point.Mean, point.SD, point.Lower, point.Upper, point.LatentSD)
}

func checkOverflow(what string, row int, values ...float64) error {
	if frame.Finite(values...) {
		return nil
	}
	return fault.Cell(row, "", "the %s for row %d overflows; its inputs are too far from the training data", what, row+1)
}

// onePoint is the scratch space of PredictOne.
type onePoint struct{ x, encoded frame.Points }

var onePoints = sync.Pool{New: func() any { return new(onePoint) }}

// PredictOne is Predict for one row of a regression. It allocates nothing under a
// dense engine.
func (p *Posterior) PredictOne(row []float64) (point Point, err error) {
	if !obs.Adds(p.Best().Likelihood) {
		return point, errors.New("PredictOne is for regression; use Predict for classes and counts")
	}
	if len(row) != len(p.Data.Columns) {
		return point, fault.Data("x has %d values where %d belong; give one for each input", len(row), len(p.Data.Columns))
	}
	if name := p.Data.SizeColumn; name != "" {
		return point, fmt.Errorf("the model needs %s for each row; use Predict, and give it as the Size", name)
	}
	kept := onePoints.Get().(*onePoint)
	defer onePoints.Put(kept)
	if len(kept.x) != len(row) {
		kept.x, kept.encoded = frame.NewPoints(1, len(row)), frame.NewPoints(1, len(row))
	}
	x, ctx := kept.x, context.Background()
	for d := range row {
		x[d][0] = row[d]
		if err := checked.Column(p.Data.Columns[d].Column, x[d], p.Data.Gaps); err != nil {
			return point, err
		}
	}
	latent := func(m *Member, _ int, dst moments) {
		dense, ok := m.Posterior.(interface{ AsDual() *engine.Dual })
		if !ok {
			m.latent(ctx, x, dst)
			return
		}
		encoded := m.Encoding.Points(kept.encoded, x, m.columns)
		if m.Encoding != nil {
			kept.encoded = encoded
		}
		dst.mean[0], dst.variance[0] = dense.AsDual().LatentAt(encoded)
		m.complete(x, encoded, dst)
	}
	err = p.mix(ctx, 1, latent, func(_ int, y obs.Mixture) error {
		y.AddKnown(p.Data.TypicalNoise())
		point = describePoint(y, DefaultLevel)
		_, point.LatentSD = y.Latent()
		return point.check(0)
	})
	return point, err
}

// Test predicts rows whose targets are known.
func (p *Posterior) Test(ctx context.Context, rows *checked.Observations) (*Prediction, error) {
	if err := rows.Suit(p.Best().Likelihood); err != nil {
		return nil, err
	}
	out, err := p.Predict(ctx, rows.X, Request{NoiseSD: rows.NoiseSD, Size: rows.Size, Truth: rows.Y})
	if err != nil {
		return nil, err
	}
	out.Baseline = average(p.Data, rows)
	p.scoreRuledOut(out)
	return out, nil
}

// scoreRuledOut gives a value that our own choice of transform rules out the density of
// a wild one.
func (p *Posterior) scoreRuledOut(out *Prediction) {
	if m := p.Best(); m.Encoding != nil && m.Transform != obs.None {
		wild := obs.NewWildness(p.Data.Y)
		for i := range out.LogDensity {
			if !frame.Finite(m.Transform.Forward(out.Truth[i])) {
				out.LogDensity[i] = wild.LogDensity(out.Truth[i])
			}
		}
	}
}

// HasClosedForm reports whether LeaveOneOut works. A moving average and effects rule it
// out, since they hold much of each row.
func (p *Posterior) HasClosedForm() bool {
	return p.Complete() && !slices.ContainsFunc(p.weighted(), func(m *Member) bool {
		_, ok := m.Posterior.(engine.LeaveOneOut)
		return !ok || m.Moving != nil || m.Effects != nil || !obs.Adds(m.Likelihood)
	})
}

// LeaveOneOut predicts each training row from all the others.
func (p *Posterior) LeaveOneOut(ctx context.Context) (*Prediction, error) {
	if !p.HasClosedForm() {
		return nil, errors.New("this model has no closed form for leave-one-out; cross-validate it with folds")
	}
	var originals []int // of copies, which would otherwise be predicted from them
	if p.Best().Encoding != nil {
		originals = p.Data.Originals()
	}
	cavities := map[*Member][]obs.Component{}
	out, err := p.predictNumbers(ctx, len(p.Data.Y), func(m *Member, from int, dst moments) {
		if from == 0 {
			if cavities[m] = m.Cavities(ctx, p.Data); originals != nil {
				cavities[m] = frame.Pick(cavities[m], originals)
			}
		}
		for i, c := range cavities[m][from:][:len(dst.mean)] {
			dst.mean[i], dst.variance[i], dst.noise[i] = c.Function.Mean, c.Function.Variance, c.Known
		}
	}, Request{Level: DefaultLevel, Truth: p.Data.Y})
	out.LatentMean, out.LatentSD, out.Baseline = nil, nil, averageOfOthers(p.Data.Y)
	p.scoreRuledOut(out)
	return out, err
}
