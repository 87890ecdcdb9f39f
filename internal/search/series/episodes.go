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

// setAsideObvious marks what a first fit should not see.
func (c *chooser) setAsideObvious() {
	n := len(c.y)
	c.aside, c.stop = make([]bool, n), n
	if first := slices.IndexFunc(c.y, func(y float64) bool { return y != 0 }); first >= 0 && c.Limits.Reached(0) && !c.Noise.Given() {
		last := n
		for c.y[last-1] == 0 {
			last--
		}
		if c.isAbsence(first, c.y[first:last]) {
			c.launch = first
		}
		if c.isAbsence(n-last, c.y[first:last]) && (!c.axis.Dated || c.X[0][n-1]-c.X[0][last-1] > min(leastStop, c.axis.Span/4)) {
			c.stop = last
		}
	}
	for t := range c.aside {
		c.aside[t] = t < c.launch || t >= c.stop
	}
	if living := c.y[c.launch:c.stop]; !c.Noise.Given() && len(living) >= leastJudged && !slices.ContainsFunc(living, c.Limits.Reached) {
		for _, t := range obs.NewWildness(living).Obvious(living) {
			c.aside[c.launch+t] = true
		}
	}
}

const (
	leastStop   = 0.04 // years, since shops close for a fortnight
	leastJudged = 8    // rows
)

// isAbsence reports whether so many zeros in a row are too many to be chance, among rows like these.
func (c *chooser) isAbsence(zeros int, living []float64) bool {
	const least, chance = 3, 1e-3
	var count, run, longest int
	for _, y := range living {
		if run++; y != 0 {
			run = 0
		}
		count, longest = count+min(run, 1), max(longest, run)
	}
	return zeros >= max(least, 2*longest) && len(living) >= least && math.Pow((float64(count)+1)/(float64(len(living))+2), float64(zeros)) < chance
}

// explainSurprises takes the greatest first, since through the weights and the noise each one
// distorts the scores of other rows.
func (c *chooser) explainSurprises(ctx context.Context) error {
	if c.best.kept < leastJudged {
		return nil
	}
	recurrences := c.recurrences()
	for round := 0; round < mostRounds && c.canTune(); round++ {
		s, scale := c.best.smooth(ctx), c.best.scale()
		var greatest float64
		for t := range s.z {
			greatest = max(greatest, s.surprisal(t))
		}
		m, changed := c.withRecurring(s.model, s.recurring(recurrences, max(greatest/2, scale*P("recurs", 4.3)), scale*math.Pow(s.tailScale()/scale, P("recursTail", 1))))
		if !changed {
			scale = s.tailScale()
			least := scale * (P("surprise", 4) + P("surpriseFew", 20)/float64(s.kept))
			m, changed = c.apply(m, s.surprises(ctx, max(greatest/2, least), scale))
		}
		if !changed {
			break
		}
		if err := c.adopt(ctx, m); err != nil {
			return err
		}
	}
	return c.review(ctx)
}

// apply takes surprises while they stay rare. Common ones are the noise.
func (c *chooser) apply(m model, surprises []surprise) (_ model, changed bool) {
	for _, s := range surprises {
		shifts := len(slices.DeleteFunc(slices.Clone(m.blocks), func(b block) bool { return b.role != shift }))
		switch {
		case s.lasts && shifts < mostShifts:
			m, changed = c.withShift(m, s.from), true
		case s.lasts || s.to-s.from == 1 && s.to < len(c.y) && m.onOccasion(s.from):
		case c.festive(s) != nil:
			var added bool
			m, added = c.withRecurring(m, c.festive(s))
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

// review takes back the episodes that the final model finds ordinary. In a series whose shocks
// last, it also takes back the last rows as a new level, unless they have collapsed.
func (c *chooser) review(ctx context.Context) error {
	runs := c.runs()
	if runs == nil || !c.canTune() {
		return nil
	}
	s, m, changed := c.best.smooth(ctx), c.best.model, false
	for _, run := range runs {
		ordinary := true
		for t := run.from; t < run.to; t++ {
			ordinary = ordinary && math.Abs(obs.Mixture{s.predict(t)}.StandardScore(c.y[t])) < P("ordinary", 3.5)
		}
		last := run.from
		if !ordinary && run.to == len(c.y) && last > 0 && -s.pass.gains.At(last-1, destination) > P("persists", 0.5) && !s.collapsed(last, math.Pow(0.6, float64(run.to-last))) && s.transform.Takes(slices.Min(c.y[last:])) {
			if m, ordinary = c.withShift(m, last), true; run.to-last == 1 && s.collapsed(last, 1) {
				c.believed = []Episode{{Believed, c.places[last:], s.predict(last)}}
			}
		}
		if ordinary {
			changed = true
			clear(c.aside[run.from:run.to])
		}
	}
	if !changed {
		return nil
	}
	return c.adopt(ctx, m)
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
