package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/encode"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/notation"
)

// savedModel is the JSON of a model file. docs/model-file.md describes it.
type savedModel struct {
	Rows        int             `json:"rows"`
	Inputs      []savedColumn   `json:"inputs"`
	Target      string          `json:"target"`
	Classes     []string        `json:"classes,omitempty"`
	NoiseColumn string          `json:"noise_column,omitempty"`
	SizeColumn  string          `json:"size_column,omitempty"`
	Series      bool            `json:"series,omitempty"`
	Window      string          `json:"window,omitempty"`
	Recipe      json.RawMessage `json:"recipe,omitempty"`
	Members     []savedMember   `json:"members"`
	// Summary alone may have fields that the reader does not know, since no
	// prediction depends on it.
	Summary json.RawMessage `json:"summary"`
	Family  *savedFamily    `json:"family,omitempty"`
}

type savedColumn struct {
	SavedInput
	Mean   float64 `json:"mean"`
	Spread float64 `json:"spread"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
}

// SavedInput is a dataset.Column in a model file.
type SavedInput struct {
	Name     string          `json:"name"`
	Levels   []string        `json:"levels,omitzero"`
	Calendar *savedCalendar  `json:"calendar,omitempty"`
	Notation notation.Column `json:"notation,omitzero"`
}

// SaveInput is the inverse of Column.
func SaveInput(c dataset.Column) SavedInput {
	return SavedInput{c.Name, c.Levels, saveCalendar(c.Calendar), notation.Open(c.Notation)}
}

// Column returns what was saved.
func (s SavedInput) Column() dataset.Column {
	return dataset.Column{Name: s.Name, Levels: s.Levels, Calendar: s.Calendar.calendar(), Notation: notation.Seal(s.Notation)}
}

// savedCalendar is a dataset.Calendar.
type savedCalendar struct {
	Origin       time.Time   `json:"origin"`
	Monthly      bool        `json:"monthly"`
	MonthEnd     bool        `json:"month_end,omitempty"`
	Precision    string      `json:"precision,omitempty"`
	Zoned        bool        `json:"zoned,omitempty"`
	ClockChanges []time.Time `json:"clock_changes,omitempty"`
}

func saveCalendar(c *dataset.Calendar) *savedCalendar {
	if c == nil {
		return nil
	}
	s := &savedCalendar{Origin: c.Origin, Monthly: c.Monthly, MonthEnd: c.MonthEnd, Precision: c.Precision, Zoned: c.Zoned}
	if c.Clock != nil {
		s.ClockChanges = c.Clock.Changes
	}
	return s
}

type savedMember struct {
	Weight     float64 `json:"weight"`
	Likelihood string  `json:"likelihood"`
	// Parameters are the likelihood's.
	Parameters map[string]float64 `json:"parameters,omitempty"`
	Transform  string             `json:"transform"`
	Engine     catalog.Engine     `json:"engine"`
	Kernel     string             `json:"kernel"`
	Mean       Mean               `json:"mean"`
	Offset     float64            `json:"offset"`
	MeanKernel string             `json:"mean_kernel,omitempty"`

	Shift           float64         `json:"shift,omitempty"`
	Limits          *savedLimits    `json:"limits,omitempty"`
	Trimmed         bool            `json:"trimmed,omitempty"`
	Highest         float64         `json:"highest,omitempty"`
	Encoding        encode.Encoding `json:"encoding,omitempty"`
	LogNoise        encode.Curves   `json:"log_noise,omitempty"`
	Effects         encode.Curves   `json:"effects,omitempty"`
	EffectVariances encode.Curves   `json:"effect_variances,omitempty"`
	LogRatio        float64         `json:"log_ratio,omitempty"`
	Widening        float64         `json:"widening,omitempty"`
	Odds            []Odds          `json:"odds,omitempty"`
	version1
}

// savedLimits leaves out a side that has none, since JSON has no infinity.
type savedLimits struct {
	Low   *float64 `json:"low,omitempty"`
	High  *float64 `json:"high,omitempty"`
	Whole bool     `json:"whole,omitempty"`
}

// version1 is what that format has in place of Transform and Parameters.
type version1 struct {
	Log   bool    `json:"log,omitempty"`
	Noise float64 `json:"noise,omitempty"`
}

func (m *Member) saved() savedMember {
	s := savedMember{
		Weight: m.Weight, Likelihood: m.Likelihood.Traits().Name, Parameters: map[string]float64{}, Transform: m.Transform.Name,
		Engine: m.Engine, Kernel: m.Kernel.String(), Mean: m.Mean, Offset: m.Offset, MeanKernel: m.Terms.String(),
		Shift: m.Transform.Shift, Trimmed: m.Trimmed && m.Encoding == nil, Highest: m.Highest, Encoding: m.Encoding, LogNoise: m.LogNoise, Effects: m.Effects, EffectVariances: m.EffectVariances, LogRatio: m.LogRatio, Widening: m.Widening, Odds: m.Odds,
	}
	if l := m.Limits; l != nil {
		if s.Limits = (&savedLimits{Whole: l.Whole}); frame.Finite(l.Low) {
			s.Limits.Low = &l.Low
		}
		if frame.Finite(l.High) {
			s.Limits.High = &l.High
		}
	}
	names, values := obs.Parameters(m.Likelihood)
	for i, name := range names {
		s.Parameters[name] = values[i]
	}
	return s
}

// Write writes the model, with a summary that it does not read. One of a Family writes all
// the targets, and takes a summary for each. With factors, each member that can keeps its own.
func (p *Posterior) Write(w io.Writer, factors bool, summaries ...json.RawMessage) error {
	if p.Family != nil {
		return p.Family.write(w, slices.Index(p.Family.Targets, p), factors, summaries)
	}
	saved, arrays := p.saved(summaries[0], factors)
	return modelfile.Write(w, saved, arrays)
}

func (p *Posterior) saved(summary json.RawMessage, factors bool) (savedModel, modelfile.Arrays) {
	saved := savedModel{Rows: p.Rows, Target: p.Data.Target, Classes: p.Data.Classes, NoiseColumn: p.Data.NoiseColumn, SizeColumn: p.Data.SizeColumn, Summary: summary}
	saved.Series, saved.Window, saved.Recipe = p.Series, p.Window, p.Recipe
	arrays := modelfile.Arrays{}
	for _, c := range p.Data.Columns {
		saved.Inputs = append(saved.Inputs, savedColumn{SaveInput(c.Column), c.Mean, c.Spread, c.Min, c.Max})
	}
	saveRows(p.Data, arrays, "training")
	if p.HeldOut != nil {
		saveRows(p.HeldOut, arrays, "held_out")
	}
	for d, column := range p.Plan {
		arrays[fmt.Sprintf("plan/x/%d", d)] = column
	}
	for k, m := range p.Members {
		saved.Members = append(saved.Members, m.saved())
		var state engine.State
		if keeper, ok := m.Posterior.(engine.FactorKeeper); ok && factors {
			state = keeper.StateWithFactor()
		} else if m.Posterior != nil { // a lazy fit has left only those that have no state
			state = m.Posterior.State()
		}
		for name, values := range state {
			arrays[fmt.Sprintf("member/%d/state/%s", k, name)] = values
		}
		if m.Kernel.HasOwn() {
			arrays[fmt.Sprintf("member/%d/probe", k)], _ = m.probe(p.Data.X)
		}
		var standIns []float64
		for _, s := range m.StandIns {
			standIns = append(standIns, s.Value, s.Variance)
		}
		if standIns != nil {
			arrays[fmt.Sprintf("member/%d/stand_ins", k)] = standIns
		}
		if m.WeightMeans != nil {
			arrays[fmt.Sprintf("member/%d/weight_means", k)] = m.WeightMeans
		}
		if m.Moving != nil {
			arrays[fmt.Sprintf("member/%d/times", k)], arrays[fmt.Sprintf("member/%d/levels", k)] = m.Moving.Times, m.Moving.Levels
		}
	}
	return saved, arrays
}

func saveRows(o *checked.Observations, arrays modelfile.Arrays, prefix string) {
	for d, column := range o.X {
		arrays[fmt.Sprintf("%s/x/%d", prefix, d)] = column
	}
	arrays[prefix+"/y"] = o.Y
	if o.NoiseSD != nil {
		arrays[prefix+"/noise_sd"] = o.NoiseSD
	}
	if o.Size != nil {
		arrays[prefix+"/size"] = o.Size
	}
}

// probe stands in for the user's own functions, which a file cannot hold. It adds
// up the covariances of a few rows with all the rows, so that near pairs count
// whatever the length scale. Sizes are the sums of their magnitudes.
func (m *Member) probe(x frame.Points) (sums, sizes []float64) {
	const probed = 8
	line := make([]float64, x.Len())
	for _, i := range frame.Spaced(x.Len(), probed) {
		m.Hyper.Kernel.Line(line, x.Slice(i, i+1), x)
		sums, sizes = append(sums, floats.Sum(line)), append(sizes, floats.Norm(line, 1))
	}
	return sums, sizes
}

var errOtherDefinition = errors.New("a kernel or basis of your own gives other values than when the model was saved; pass its original definition in LoadOptions, or fit the model again")

func (m *Member) checkProbe(x frame.Points, saved []float64) error {
	const rounding = 1e-9 // far above what another processor changes
	sums, sizes := m.probe(x)
	tolerance := rounding * slices.Max(sizes)
	if !slices.EqualFunc(sums, saved, func(a, b float64) bool { return math.Abs(a-b) <= tolerance && frame.Finite(a) }) {
		return errOtherDefinition
	}
	return nil
}
