package series

import (
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Cause is why some rows are set aside.
type Cause int

// The causes.
const (
	Unusual     Cause = iota
	Unconfirmed       // unusual, and the last rows, so that they may yet be a new level
	Incomplete        // the last row, which is far too small
	Believed          // such a row, where it is not set aside but taken for a new level
	Unlaunched        // zeros before the series began
	Stopped           // zeros since it ended
)

// Episode is a run of rows that are set aside.
type Episode struct {
	Cause Cause
	// Rows are places among the caller's, in order of time.
	Rows []int
	// Expected is what the other rows suggest for the first.
	Expected obs.Component
}

// explainSurprises takes the greatest first, since through the weights and the noise each one
// distorts the scores of other rows.
func (c *chooser) explainSurprises(ctx context.Context) error {
	if c.best.kept < leastJudged {
		return nil
	}
	recurrences := c.recurrences()
	excursion, strays := c.best.excursion()
	for round := 0; round < mostRounds && c.canTune(); round++ {
		s, scale := c.best.smooth(ctx), c.best.tailScale()
		var greatest float64
		for t := range s.z {
			greatest = max(greatest, s.surprisal(t))
		}
		m, changed := c.withRecurring(s.model, s.recurring(recurrences, max(greatest/2, recurs*s.scale()), scale))
		if !changed {
			least := scale * (surprising + fewRowsMargin/float64(s.kept))
			m, changed = c.apply(m, s.surprises(ctx, max(greatest/2, least), scale))
		}
		if !changed {
			break
		}
		if err := c.adopt(ctx, m); err != nil {
			return err
		}
	}
	if strays {
		if err := c.tryRecovery(ctx, excursion); err != nil {
			return err
		}
	}
	return c.review(ctx)
}

// apply takes surprises while they stay rare. Common ones are the noise.
func (c *chooser) apply(m model, surprises []surprise) (_ model, changed bool) {
	for _, s := range surprises {
		shifts := len(slices.DeleteFunc(slices.Clone(m.blocks), func(b block) bool { return b.role != shift }))
		switch festive := c.festive(s); {
		case s.lasts && shifts < mostShifts:
			m, changed = c.withShift(m, s.from), true
		case s.lasts || s.to-s.from == 1 && s.to < len(c.y) && m.onOccasion(s.from):
		case !c.Screening && festive != nil:
			var added bool
			m, added = c.withRecurring(m, festive)
			changed = changed || added
		case !c.Noise.Given() && len(c.runs()) < 3+len(c.y)/40 && len(kept(c.y, c.aside))-(s.to-s.from) > (c.stop-c.launch)*2/3:
			for t := s.from; t < s.to; t++ {
				c.aside[t], changed = true, true
			}
		}
	}
	return m, changed
}

// runs lists the episodes inside the series' life.
func (c *chooser) runs() (runs []surprise) {
	for t := c.launch; t < c.stop; t++ {
		switch {
		case !c.aside[t]:
		case t > c.launch && c.aside[t-1]:
			runs[len(runs)-1].to++
		default:
			runs = append(runs, surprise{from: t, to: t + 1})
		}
	}
	return runs
}

// review takes back the episodes that the final model finds ordinary, or that start a new level.
func (c *chooser) review(ctx context.Context) error {
	runs := c.runs()
	if runs == nil || !c.canTune() {
		return nil
	}
	s, m, changed := c.best.smooth(ctx), c.best.model, false
	for _, run := range runs {
		odd := slices.ContainsFunc(frame.All(run.to)[run.from:], func(t int) bool {
			return !(math.Abs(obs.Mixture{s.predict(t)}.StandardScore(c.y[t])) < ordinary)
		})
		if odd && !s.startsAnew(run) {
			continue
		}
		if t := run.from; odd {
			if m = c.withShift(m, t); t+1 == run.to && s.collapsed(t, 1) {
				c.believed = []Episode{{Believed, c.places[t:], s.predict(t)}}
			}
		}
		clear(c.aside[run.from:run.to])
		changed = true
	}
	if !changed {
		return nil
	}
	return c.adopt(ctx, m)
}

// startsAnew reports whether an episode is more likely a new level: it ends a series whose shocks
// mostly last, and has not collapsed as an incomplete period would.
func (s smoothed) startsAnew(run surprise) bool {
	const lasting, complete = 0.5, 0.6 // shares of a shock, and of what was expected
	t := run.from
	return run.to == len(s.y) && t > 0 && -s.pass.gains.At(t-1, destination) > lasting && !s.collapsed(t, math.Pow(complete, float64(run.to-t)))
}

// collapsed reports whether row t is under a share of what the others suggest.
func (s smoothed) collapsed(t int, share float64) bool {
	return s.y[t] >= 0 && s.y[t] < share*obs.Mixture{s.predict(t)}.Quantile(0.5)
}

// episodes names the rows that are set aside.
func (c *chooser) episodes(ctx context.Context) (episodes []Episode) {
	n, runs := len(c.y), c.runs()
	if c.launch > 0 {
		episodes = append(episodes, Episode{Cause: Unlaunched, Rows: c.places[:c.launch]})
	}
	var s smoothed
	if runs != nil {
		s = c.best.smooth(ctx)
	}
	for _, run := range runs {
		e := Episode{Unusual, frame.Pick(c.places, frame.All(run.to)[run.from:]), s.predict(run.from)}
		if run.to == n {
			if e.Cause = Unconfirmed; run.from == n-1 && s.collapsed(run.from, 1) && c.Limits.Reached(0) {
				e.Cause = Incomplete
			}
		}
		episodes = append(episodes, e)
	}
	if c.stop < n {
		episodes = append(episodes, Episode{Cause: Stopped, Rows: c.places[c.stop:]})
	}
	return append(episodes, c.believed...)
}
