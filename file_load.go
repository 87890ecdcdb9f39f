package ockham

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/trend"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/kernel"
)

// LoadOptions supply what a file cannot hold: the functions of your own that
// the model was fitted with.
type LoadOptions struct {
	Kernels []kernel.Definition
	Bases   []basis.Definition
}

// Load reads a model from a file.
func Load(ctx context.Context, path string, options LoadOptions) (*Posterior, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; check the model file's name", err)
	}
	defer file.Close()
	p, err := Read(ctx, file, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// Read reads what [Posterior.Write] wrote. A dense model factors its covariance
// matrix again, in O(n³) time. It fails with [ErrDamaged] or [ErrNewerVersion],
// or if a definition in the options is absent or gives other values than it did.
func Read(ctx context.Context, r io.Reader, options LoadOptions) (*Posterior, error) {
	var saved savedModel
	arrays, err := modelfile.Read(r, &saved)
	if err != nil {
		return nil, err
	}
	if err := saved.checkKnown(arrays); err != nil {
		return nil, err
	}
	p := &Posterior{}
	if err := cmp.Or(p.loadRows(saved, arrays), json.Unmarshal(saved.Summary, &p.summary)); err != nil {
		return nil, modelfile.Damaged(err)
	}
	s := &p.summary
	s.Rows, s.Inputs, s.Target, s.Classes, s.NoiseColumn = saved.Rows, p.data.Names(), saved.Target, p.data.classes, saved.NoiseColumn
	states := make(map[string]engine.State)
	for name, values := range arrays {
		if owner, key, found := strings.Cut(name, "/state/"); found {
			if states[owner] == nil {
				states[owner] = engine.State{}
			}
			states[owner][key] = values
		}
	}
	p.members = make([]*member, len(saved.Members))
	failures := make([]error, len(saved.Members))
	par.For(ctx, len(p.members), func(k int) {
		name := fmt.Sprintf("member/%d", k)
		if p.members[k], failures[k] = saved.Members[k].member(options, arrays, name); failures[k] == nil {
			failures[k] = p.members[k].restore(ctx, p.data, states[name], arrays[name+"/probe"])
		}
	})
	if err := cmp.Or(ctx.Err(), cmp.Or(failures...)); err != nil {
		return nil, err
	}
	return p, nil
}

var knownArray = regexp.MustCompile(`^((training|held_out)/(x/\d+|y|noise_sd)|member/\d+/(times|levels|probe|state/.*))$`)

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
		case m.Likelihood == "" || m.Engine == "" || m.Kernel == "":
			return modelfile.Damaged(errors.New("a member lacks its likelihood, engine or kernel"))
		case Model{Likelihood: m.Likelihood}.Validate() != nil:
			return modelfile.Newer("its likelihood %q is unknown", m.Likelihood)
		}
		if _, err := m.Engine.parse(); err != nil {
			return modelfile.Newer("its engine %q is unknown", m.Engine)
		}
		if _, _, err := m.Mean.parse(); err != nil {
			return modelfile.Newer("its mean %q is unknown", m.Mean)
		}
	}
	return nil
}

func (p *Posterior) loadRows(saved savedModel, arrays modelfile.Arrays) error {
	for name, values := range arrays {
		if slices.ContainsFunc(values, math.IsNaN) {
			return fmt.Errorf("%s holds NaN", name)
		}
	}
	var total float64
	for _, m := range saved.Members {
		if total += m.Weight; m.Weight < 0 || m.Noise < 0 || m.Likelihood.Classifies() != (len(saved.Classes) > 1) {
			return errors.New("a member contradicts the classes or has a negative number")
		}
	}
	if math.Abs(total-1) > 1e-9 || len(saved.Inputs) == 0 || len(saved.Classes) == 1 {
		return errors.New("it has no inputs, one class, or members whose weights do not sum to 1")
	}
	schema := &observations{target: saved.Target, noiseColumn: saved.NoiseColumn}
	if len(saved.Classes) > 0 {
		schema.classes = saved.Classes
	}
	for _, c := range saved.Inputs {
		described := dataset.Column{Name: c.Name, Levels: c.Levels, Calendar: c.Calendar.calendar(), Notation: notation.Seal(c.Notation)}
		schema.Columns = append(schema.Columns, frame.Column{Column: described, Mean: c.Mean, Spread: c.Spread, Min: c.Min, Max: c.Max})
	}
	if saved.Rows < len(arrays["training/y"]) {
		return errors.New("it holds more rows than it was fitted to")
	}
	var err error
	if p.data, err = schema.load(arrays, "training"); err == nil && arrays["held_out/y"] != nil {
		p.heldOut, err = schema.load(arrays, "held_out")
	}
	return err
}

// calendar fixes the origin's offset. Decoding gives it this machine's zone, with
// its daylight saving, if the two agree on that one date.
func (s *savedCalendar) calendar() *dataset.Calendar {
	if s != nil && s.Origin.Location() != time.UTC {
		_, offset := s.Origin.Zone()
		s.Origin = s.Origin.In(time.FixedZone("", offset))
	}
	return (*dataset.Calendar)(s)
}

// load returns saved rows under the receiver's columns and classes.
func (o *observations) load(arrays modelfile.Arrays, prefix string) (*observations, error) {
	loaded := *o
	loaded.y, loaded.noiseSD = arrays[prefix+"/y"], arrays[prefix+"/noise_sd"]
	for d, c := range o.Columns {
		column := arrays[fmt.Sprintf("%s/x/%d", prefix, d)]
		if len(column) != len(loaded.y) || len(column) == 0 {
			return nil, fmt.Errorf("%s has %d values of input %d for %d rows", prefix, len(column), d+1, len(loaded.y))
		}
		if err := checkColumn(c.Column, column); err != nil {
			return nil, err
		}
		loaded.X = append(loaded.X, column)
	}
	if o.classes != nil && slices.ContainsFunc(loaded.y, func(v float64) bool { return !isIndex(v, len(o.classes)) }) {
		return nil, errors.New("a row's class is not among the classes")
	}
	return &loaded, cmp.Or(checkNumbers(o.target, loaded.y), checkNoise(loaded.noiseSD, len(loaded.y)))
}

func (s savedMember) member(options LoadOptions, arrays modelfile.Arrays, name string) (*member, error) {
	times, levels := arrays[name+"/times"], arrays[name+"/levels"]
	m := &member{weight: s.Weight, likelihood: s.Likelihood, engine: s.Engine, log: s.Log, noise: s.Noise, centring: centring{mean: s.Mean, offset: s.Offset}}
	if len(times) != len(levels) {
		return nil, modelfile.Damaged(errors.New("a moving average has unequal numbers of times and levels"))
	}
	if len(times) > 0 {
		m.moving = trend.Through(times, levels)
	}
	var err error
	if m.kernel, err = options.parse(s.Kernel); err == nil && s.MeanKernel != "" {
		m.terms, err = options.parse(s.MeanKernel)
	}
	switch {
	case err != nil && arrays[name+"/probe"] == nil:
		return nil, modelfile.Newer("its kernel cannot be read: %v", err)
	case err != nil:
		return nil, fmt.Errorf("the model's kernel cannot be read: %w; a model with a kernel or basis of your own loads only from Go, with its definition in LoadOptions", err)
	}
	return m, nil
}

func (m *member) restore(ctx context.Context, o *observations, state engine.State, probe []float64) error {
	rows, err := m.bind(o)
	if err == nil && m.kernel.HasOwn() {
		err = m.checkProbe(o.X, probe)
	}
	if err != nil {
		return err
	}
	if m.posterior, err = m.method.Restore(ctx, m.hyper, rows, state); err != nil {
		return modelfile.Damaged(err)
	}
	return nil
}
