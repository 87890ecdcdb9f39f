// Package search chooses a table's kernel by its evidence. A series has package series.
//
// A model is a level, a sum of parts and noise, on y or on a transform of y. Each part has
// a meaning (a surface, a curve, a season) and priors in units of the data's own spread. The
// search climbs from model to neighbouring model, a part at a time, each fit starting from its
// parent's values. It ends by refitting its winner at each smoothness, and the answer is an
// average of those with tempered weights.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// DefaultBudget is the Budget that zero stands for.
const DefaultBudget = 160

// Settings steer a search. The zero value works.
type Settings struct {
	// Budget is the most candidate kernels to fit. The search stops sooner when
	// no neighbour of its best models is better.
	Budget int
	// Seed chooses the rows that large data is explored on.
	Seed uint64
	// Transform is the one to model the target under. If it is nil, all that suit the
	// target compete, unless a noise or known variances were given in its own units.
	Transform *obs.Transform
	// Noise is the user's standard deviation of the noise; zero has it fitted.
	Noise param.Value
	// Progress, if set, is told of the budget spent, by one goroutine at a time.
	Progress func(done, total int)
}

// Candidate is a fitted model.
type Candidate struct {
	// Outline names the parts, as in "curve in a + steady cycle".
	Outline   string
	Kernel    cov.Tree // with every value written
	Noise     float64
	Transform *obs.Transform
	Offset    float64 // subtracted from the transformed target
	// LogEvidence is that of y in its own units, the transform's Jacobian included.
	LogEvidence float64
	// Score is LogEvidence with the log prior, less a penalty for parameters.
	Score float64
	// Weight is the share in the average, and 0 for an also-ran.
	Weight    float64
	Converged bool
}

// The sizes at which the search changes its method.
const (
	exploredRows = 400  // most of the budget is spent on this many rows
	comparedRows = 1200 // and the rest on this many
)

// Search returns the models that it fitted, the best first. The weights add up
// to 1. The result depends neither on the number of cores nor, beyond rounding,
// on the units of the data. The cost stops growing with the rows, since many are
// sampled; evidences and scores are then those of the sample.
func Search(ctx context.Context, f frame.Frame, y, knownVariance []float64, settings Settings) ([]Candidate, error) {
	if err := settings.check(y); err != nil {
		return nil, err
	}
	s := newSearcher(f, y, knownVariance, settings)
	if err := s.explore(ctx); err != nil {
		return nil, err
	}
	if err := s.compare(ctx); err != nil {
		return nil, err
	}
	if err := s.polish(ctx, s.finalists()); err != nil {
		return nil, err
	}
	s.report(s.Budget)
	return s.candidates(), nil
}

func (s Settings) check(y []float64) error {
	switch {
	case len(y) == 0:
		return errors.New("a kernel search needs at least one row")
	case s.Budget < 0:
		return fmt.Errorf("the search's budget is %d; give the most kernels to try, or 0 for %d", s.Budget, DefaultBudget)
	case s.Transform != nil:
		_, err := s.Transform.Apply(y, "the target")
		return err
	}
	return nil
}

// searcher is the state of one search.
type searcher struct {
	Settings
	table
	all     []*target // one for each transform, on every row
	targets []*target // the same on the rows in use
	pool    []*model  // fitted on those rows, the best first
	tried   map[string]bool
	spent   int
}

func newSearcher(f frame.Frame, y, knownVariance []float64, settings Settings) *searcher {
	s := &searcher{Settings: settings, table: table{f}}
	s.Budget = cmp.Or(s.Budget, DefaultBudget)
	rows := engine.Rows{X: f.X, Y: y, Noise: knownVariance}
	transforms := []*obs.Transform{cmp.Or(s.Transform, obs.None)}
	if s.Transform == nil && !s.Noise.Given() && knownVariance == nil {
		transforms = obs.Suiting(y)
	}
	for _, transform := range transforms {
		s.all = append(s.all, newTarget(f.Columns, rows, transform, s.Noise))
	}
	return s
}

// use changes to count of the rows. Scores on other rows no longer compare.
func (s *searcher) use(count int) {
	s.targets, s.pool, s.tried = slices.Clone(s.all), nil, map[string]bool{}
	if count < len(s.all[0].rows.Y) {
		rows := frame.Subset(len(s.all[0].rows.Y), count, s.Seed)
		for i, t := range s.all {
			s.targets[i] = t.pick(rows)
		}
	}
}

// explore spends the first part of the budget, on few rows.
func (s *searcher) explore(ctx context.Context) error {
	s.use(exploredRows)
	var proposals []*model
	for _, parts := range s.seeds() {
		for scale := range s.targets {
			proposals = append(proposals, &model{parts: parts, scale: scale})
		}
	}
	limit := max(1, s.Budget*7/10)
	if err := s.try(ctx, proposals, limit); err != nil {
		return err
	}
	return s.climb(ctx, limit)
}

// compare moves to more rows, if there are more, and fits the outlooks.
func (s *searcher) compare(ctx context.Context) error {
	const carried, furtherTries = 3, 16
	if len(s.all[0].rows.Y) > exploredRows {
		leaders := s.pool[:min(carried, len(s.pool))]
		s.use(comparedRows)
		if err := s.fitAll(ctx, leaders, screening); err != nil {
			return err
		}
		if err := s.climb(ctx, min(s.spent+furtherTries, s.Budget*85/100)); err != nil {
			return err
		}
	}
	var proposals []*model
	for _, parts := range s.outlooks(s.pool[0]) {
		for scale := range s.targets {
			if s.contends(scale) {
				proposals = append(proposals, s.pool[0].with(parts, scale))
			}
		}
	}
	return s.try(ctx, proposals, s.Budget)
}

// contends reports whether some model of a target is near enough to the best
// to earn a weight.
func (s *searcher) contends(scale int) bool {
	i := slices.IndexFunc(s.pool, func(m *model) bool { return m.scale == scale })
	return i < 0 || s.pool[0].score-s.pool[i].score < -math.Log(leastWeight)*s.temperature()
}

// climb tries the neighbours of the best model until it stays the best, and
// then those of a close second.
func (s *searcher) climb(ctx context.Context, limit int) error {
	const closeBehind = 3
	for s.spent < limit {
		i := slices.IndexFunc(s.pool[:min(2, len(s.pool))], func(m *model) bool { return !m.expanded })
		if i < 0 || s.pool[i].score < s.pool[0].score-closeBehind {
			break
		}
		parent := s.pool[i]
		parent.expanded = true
		var proposals []*model
		for scale := range s.targets {
			proposals = append(proposals, parent.with(parent.parts, scale))
		}
		for _, parts := range s.neighbours(parent) {
			proposals = append(proposals, parent.with(parts, parent.scale))
		}
		if err := s.try(ctx, proposals, limit); err != nil {
			return err
		}
	}
	return nil
}

// try fits those proposals that are new, until limit is spent.
func (s *searcher) try(ctx context.Context, proposals []*model, limit int) error {
	var fresh []*model
	for _, m := range proposals {
		if s.spent < limit && !s.tried[m.key()] {
			s.tried[m.key()] = true
			s.spent++
			fresh = append(fresh, m)
		}
	}
	defer s.report(s.spent)
	return s.fitAll(ctx, fresh, screening)
}

// screening is enough to rank models, whose scores differ by whole nats.
var screening = optim.Settings{MaxEvaluations: 24, Tolerance: 0.1}

// polish fits the finalists to convergence. On many rows a step costs more, and
// a nat matters less to a prediction.
func (s *searcher) polish(ctx context.Context, finalists []*model) error {
	const fewest, most, rowEvaluations = 24, 60, 40_000
	n := len(s.targets[0].rows.Y)
	s.pool = slices.DeleteFunc(s.pool, func(m *model) bool { return slices.Contains(finalists, m) })
	return s.fitAll(ctx, finalists, optim.Settings{MaxEvaluations: min(most, max(fewest, rowEvaluations/n)), Tolerance: max(0.02, float64(n)/2000)})
}

// fitAll fits models side by side and adds them to the pool. One that double
// precision cannot hold is left out.
func (s *searcher) fitAll(ctx context.Context, models []*model, effort optim.Settings) error {
	fitted, err := tune.Each(ctx, models, func(m *model) (*model, error) { return s.targets[m.scale].fit(ctx, m, effort) })
	if err != nil {
		return err
	}
	for _, m := range models {
		s.tried[m.key()] = true
	}
	if s.pool = append(s.pool, fitted...); len(s.pool) == 0 {
		return fmt.Errorf("no kernel fits: %w; allow more noise", engine.ErrNumerical)
	}
	slices.SortStableFunc(s.pool, func(a, b *model) int { return cmp.Compare(b.score, a.score) })
	return nil
}

func (s *searcher) report(done int) {
	if s.Progress != nil {
		s.Progress(done, s.Budget)
	}
}
