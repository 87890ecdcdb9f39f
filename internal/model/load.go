package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/kern/trend"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Read reads what Write wrote, in this version or an earlier one.
func Read(ctx context.Context, r io.Reader, known cov.Known) (p *Posterior, summaries []json.RawMessage, err error) {
	var saved savedModel
	arrays, version, err := modelfile.Read(r, &saved)
	if err != nil {
		return nil, nil, err
	}
	if version == 1 {
		saved.migrate()
	}
	if saved.Family != nil {
		return saved.Family.load(ctx, arrays, known)
	}
	p, err = saved.posterior(ctx, arrays, known)
	return p, []json.RawMessage{saved.Summary}, err
}

func (s savedModel) posterior(ctx context.Context, arrays modelfile.Arrays, known cov.Known) (*Posterior, error) {
	if err := s.checkKnown(arrays); err != nil {
		return nil, err
	}
	p := &Posterior{Rows: s.Rows, Members: make([]*Member, len(s.Members)), Series: s.Series, Window: s.Window, Recipe: s.Recipe}
	if err := p.loadRows(s, arrays); err != nil {
		return nil, modelfile.Damaged(err)
	}
	states := make(map[string]engine.State)
	for name, values := range arrays {
		if owner, key, found := strings.Cut(name, "/state/"); found {
			if states[owner] == nil {
				states[owner] = engine.State{}
			}
			states[owner][key], p.SavedFactor = values, p.SavedFactor || key == "factor"
		}
	}
	return p, par.Try(ctx, len(p.Members), func(k int) (err error) {
		name := fmt.Sprintf("member/%d", k)
		if p.Members[k], err = s.Members[k].member(known, arrays, name); err != nil {
			return err
		}
		return p.Members[k].restore(ctx, p.Data, states[name], arrays[name+"/probe"])
	})
}

// migrate brings a model of version 1 up to date.
func (s *savedModel) migrate() {
	for k := range s.Members {
		m := &s.Members[k]
		if m.Transform = "none"; m.Log {
			m.Transform = "log"
		}
		if m.Likelihood == "gaussian" {
			m.Parameters = map[string]float64{"noise": m.Noise}
		}
		m.version1 = version1{}
	}
}

var knownArray = regexp.MustCompile(`^((training|held_out)/(x/\d+|y|noise_sd|size)|plan/x/\d+|member/\d+/(times|levels|stand_ins|weight_means|probe|state/.*))$`)

// checkKnown refuses what only a later release can have written, since to pass
// over it would change the predictions.
func (s savedModel) checkKnown(arrays modelfile.Arrays) error {
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		if !knownArray.MatchString(name) {
			return modelfile.Newer("it has an unknown array %q", name)
		}
	}
	for _, m := range s.Members {
		switch {
		case m.Likelihood == "" || m.Transform == "" || m.Engine == "" || m.Kernel == "" || m.version1 != version1{}:
			return modelfile.Damaged(errors.New("a member lacks its likelihood, transform, engine or kernel, or mixes two formats"))
		case obs.FindLikelihood(m.Likelihood) == nil:
			return modelfile.Newer("its likelihood %q is unknown", m.Likelihood)
		case obs.FindTransform(m.Transform) == nil:
			return modelfile.Newer("its transform %q is unknown", m.Transform)
		case m.Engine.Check() != nil:
			return modelfile.Newer("its engine %q is unknown", m.Engine)
		case m.Mean.Check() != nil:
			return modelfile.Newer("its mean %q is unknown", m.Mean)
		}
	}
	return nil
}

func (p *Posterior) loadRows(saved savedModel, arrays modelfile.Arrays) error {
	for name, values := range arrays {
		if slices.ContainsFunc(values, math.IsNaN) && !strings.Contains(name, "/x/") {
			return fmt.Errorf("%s holds NaN", name)
		}
	}
	var total float64
	for _, m := range saved.Members {
		if total += m.Weight; m.Weight < 0 || (obs.FindLikelihood(m.Likelihood).Traits().Values == obs.Labels) != (len(saved.Classes) > 1) {
			return errors.New("a member contradicts the classes or has a negative weight")
		}
	}
	if math.Abs(total-1) > 1e-9 || len(saved.Inputs) == 0 || len(saved.Classes) == 1 {
		return errors.New("it has no inputs, one class, or members whose weights do not sum to 1")
	}
	schema := &checked.Observations{Target: saved.Target, NoiseColumn: saved.NoiseColumn, SizeColumn: saved.SizeColumn}
	schema.Gaps = !slices.ContainsFunc(saved.Members, func(m savedMember) bool { return m.Encoding == nil })
	if len(saved.Classes) > 0 {
		schema.Classes = saved.Classes
	}
	for _, c := range saved.Inputs {
		schema.Columns = append(schema.Columns, frame.Column{Column: c.Column(), Mean: c.Mean, Spread: c.Spread, Min: c.Min, Max: c.Max})
	}
	if saved.Rows < len(arrays["training/y"]) {
		return errors.New("it holds more rows than it was fitted to")
	}
	var err error
	l := obs.FindLikelihood(saved.Members[0].Likelihood)
	if p.Data, err = loadRows(schema, l, arrays, "training"); err == nil && arrays["held_out/y"] != nil {
		p.HeldOut, err = loadRows(schema, l, arrays, "held_out")
	}
	if times := arrays["plan/x/0"]; err == nil && times != nil {
		arrays["plan/y"] = make([]float64, len(times)) // so that it is checked as rows are
		var plan *checked.Observations
		if plan, err = loadRows(schema, obs.Gaussian{}, arrays, "plan"); err == nil {
			p.Plan = plan.X
		}
	}
	return err
}

// calendar fixes the origin's offset. Decoding gives it this machine's zone, with
// its daylight saving, if the two agree on that one date.
func (s *savedCalendar) calendar() *dataset.Calendar {
	if s == nil {
		return nil
	}
	if s.Origin.Location() != time.UTC {
		_, offset := s.Origin.Zone()
		s.Origin = s.Origin.In(time.FixedZone("", offset))
	}
	c := &dataset.Calendar{Origin: s.Origin, Monthly: s.Monthly, MonthEnd: s.MonthEnd, Precision: s.Precision, Zoned: s.Zoned}
	if len(s.ClockChanges) > 0 {
		c.Clock = &dataset.Clock{Changes: s.ClockChanges}
	}
	return c
}

// loadRows returns saved rows under the columns and classes of a schema.
func loadRows(schema *checked.Observations, l obs.Likelihood, arrays modelfile.Arrays, prefix string) (*checked.Observations, error) {
	loaded := *schema
	loaded.Y, loaded.NoiseSD, loaded.Size = arrays[prefix+"/y"], arrays[prefix+"/noise_sd"], arrays[prefix+"/size"]
	for d := range schema.Columns {
		loaded.X = append(loaded.X, arrays[fmt.Sprintf("%s/x/%d", prefix, d)])
	}
	if err := cmp.Or(loaded.Check(), loaded.Sizes(l, dataset.Data{Size: loaded.Size}, len(loaded.Y))); err != nil {
		return nil, errors.New(prefix + ": " + err.Error()) // the fault is the file's, not the caller's data's
	}
	return &loaded, nil
}

// observationModel takes names that are known.
func (s savedMember) observationModel() (obs.Model, error) {
	l := obs.FindLikelihood(s.Likelihood)
	slots := obs.Slots(l, 1)
	values := make([]float64, len(slots))
	for i, slot := range slots {
		var found bool
		if values[i], found = s.Parameters[slot.Name]; !found || values[i] < 0 && slot.Role != param.Location {
			return obs.Model{}, modelfile.Damaged(fmt.Errorf("a member's %s is absent or negative", slot.Name))
		}
	}
	if len(s.Parameters) > len(slots) {
		return obs.Model{}, modelfile.Newer("its %s likelihood has an unknown parameter", s.Likelihood)
	}
	m := obs.Model{Likelihood: obs.With(l, values), Transform: obs.FindTransform(s.Transform).Shifted(s.Shift), Trimmed: s.Trimmed, Highest: max(0, s.Highest)}
	if saved := s.Limits; saved != nil {
		m.Limits = &obs.Limits{Low: *cmp.Or(saved.Low, new(math.Inf(-1))), High: *cmp.Or(saved.High, new(math.Inf(1))), Whole: saved.Whole}
	}
	return m, nil
}

func (s savedMember) member(known cov.Known, arrays modelfile.Arrays, name string) (*Member, error) {
	times, levels := arrays[name+"/times"], arrays[name+"/levels"]
	observing, err := s.observationModel()
	if err != nil {
		return nil, err
	}
	m := &Member{Weight: s.Weight, Model: observing, Engine: s.Engine, Centring: Centring{Mean: s.Mean, Offset: s.Offset}}
	m.Widening, m.Odds, m.WeightMeans = max(0, s.Widening), s.Odds, arrays[name+"/weight_means"]
	m.Encoding, m.LogNoise, m.Effects, m.EffectVariances, m.LogRatio = s.Encoding, s.LogNoise, s.Effects, s.EffectVariances, s.LogRatio
	for pair := range slices.Chunk(arrays[name+"/stand_ins"], 2) {
		m.StandIns = append(m.StandIns, obs.StandIn{Value: pair[0], Variance: pair[len(pair)-1]})
	}
	if len(times) != len(levels) {
		return nil, modelfile.Damaged(errors.New("a moving average has unequal numbers of times and levels"))
	}
	if len(times) > 0 {
		m.Moving = trend.Through(times, levels)
	}
	if m.Kernel, err = cov.Parse(s.Kernel, known); err == nil && s.MeanKernel != "" {
		m.Terms, err = cov.Parse(s.MeanKernel, known)
	}
	switch {
	case err != nil && arrays[name+"/probe"] == nil:
		return nil, modelfile.Newer("its kernel cannot be read: %v", err)
	case err != nil:
		return nil, fmt.Errorf("the model's kernel cannot be read: %w; a model with a kernel or basis of your own loads only from Go, with its definition in LoadOptions", err)
	}
	return m, nil
}

func (m *Member) restore(ctx context.Context, o *checked.Observations, state engine.State, probe []float64) error {
	if m.Encoding != nil && len(m.Encoding) != len(o.Columns) || m.StandIns != nil && len(m.StandIns) != len(o.Y) ||
		m.Odds != nil && len(m.Odds) != len(o.Classes) || slices.ContainsFunc(m.Odds, func(odds Odds) bool { return !odds.suits(len(o.Columns)) }) ||
		!slices.Concat(m.LogNoise, m.Effects, m.EffectVariances).Valid(len(m.Encoding.Columns(o.Columns))) {
		return modelfile.Damaged(errors.New("a member does not suit the inputs or the rows"))
	}
	rows, err := m.bind(o)
	if err == nil {
		m.Method, err = m.Engine.Build(catalog.Setting{Likelihood: m.Likelihood, Kernel: m.Hyper.Kernel.Kernel, Classes: len(o.Classes)})
	}
	if err == nil {
		err = m.Engine.CheckMemory(m.Method, m.Hyper.Kernel, rows)
	}
	if err == nil && m.Kernel.HasOwn() {
		err = m.checkProbe(o.X, probe)
	}
	if err != nil {
		return err
	}
	if m.Posterior, err = m.Method.Restore(ctx, m.Hyper, rows, state); err != nil {
		return modelfile.Damaged(err)
	}
	m.adoptNoise()
	return nil
}
