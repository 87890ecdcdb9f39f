package dataset

import (
	"slices"
	"time"
)

// Clock is a local clock that is put forward and back. It is never changed once made.
type Clock struct {
	// Changes ascend. Each is the first instant known to have a new offset from UTC,
	// and is given in that offset.
	Changes []time.Time
}

func offsetOf(t time.Time) int {
	_, offset := t.Zone()
	return offset
}

// fixed drops the rules of a zone, which a saved calendar cannot keep.
func fixed(t time.Time) time.Time {
	if offsetOf(t) == 0 {
		return t.UTC()
	}
	return t.In(time.FixedZone("", offsetOf(t)))
}

// localClock returns the clock that the dates keep to. It is nil if that never changes, if
// they are from several places, or if they keep to UTC and are only written in local time.
func localClock(dates []time.Time) *Clock {
	const (
		leastSpan    = 2 * secondsPerDay // to show a daily rhythm
		leastBetween = 20 * secondsPerDay
		yearsAhead   = 10
	)
	first, last := slices.MinFunc(dates, time.Time.Compare), slices.MaxFunc(dates, time.Time.Compare)
	var changes []time.Time
	if slices.ContainsFunc(dates, func(t time.Time) bool { return offsetOf(t) != offsetOf(first) }) {
		local, universal, previous := map[int64]bool{}, map[int64]bool{}, first
		for _, t := range slices.SortedFunc(slices.Values(dates), time.Time.Compare) {
			local[modulo(t.Unix()+int64(offsetOf(t)), secondsPerDay)/60], universal[modulo(t.Unix(), secondsPerDay)/60] = true, true
			if offsetOf(t) == offsetOf(previous) {
				continue
			}
			if shift := offsetOf(t) - offsetOf(first); max(shift, -shift) > 3600 || changes != nil && secondsBetween(previous, t) < leastBetween {
				return nil
			}
			changes, previous = append(changes, fixed(t)), t
		}
		// Irregular times fill about as many minutes of the day on either clock.
		if 4*len(local) > 5*len(universal) {
			return nil
		}
	}
	// A zone with rules also tells of the changes to come.
	for t, end := last, last.AddDate(yearsAhead, 0, 0); t.Before(end); {
		_, next := t.ZoneBounds()
		if !next.After(t) {
			break
		}
		if offsetOf(next) != offsetOf(t) {
			changes = append(changes, fixed(next))
		}
		t = next
	}
	if changes == nil || secondsBetween(first, last) < leastSpan {
		return nil
	}
	return &Clock{changes}
}

// local returns t as the clock shows it. A time in one of the clock's own offsets is
// taken at its word, since the clock may have changed again.
func (c *Clock) local(t, origin time.Time) time.Time {
	own := func(change time.Time) bool { return offsetOf(change) == offsetOf(t) }
	if own(origin) || slices.ContainsFunc(c.Changes, own) {
		return t
	}
	return c.at(t, origin)
}

// at returns t in the offset that was in force.
func (c *Clock) at(t, origin time.Time) time.Time {
	for _, change := range c.Changes {
		if !change.After(t) {
			origin = change
		}
	}
	return t.In(fixed(origin).Location())
}

// instant returns the last time at which the clock has a reading, which is given in UTC.
func (c *Clock) instant(reading, origin time.Time) time.Time {
	for _, change := range c.Changes {
		if !change.Add(time.Duration(offsetOf(change)) * time.Second).After(reading) {
			origin = change
		}
	}
	return readingIn(reading, fixed(origin).Location())
}

// shows is false for a reading that the clock skips when it is put forward.
func (c *Clock) shows(reading, origin time.Time) bool {
	t := c.instant(reading, origin)
	return offsetOf(c.at(t, origin)) == offsetOf(t)
}
