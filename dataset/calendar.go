package dataset

import "time"

// Calendar converts between dates and the years that a model counts in.
type Calendar struct {
	// Origin is the date of year zero: the earliest training date.
	Origin time.Time
	// Monthly counts calendar months ÷ 12 rather than elapsed time ÷ 365.2425
	// days, so that months of unequal length are evenly spaced.
	Monthly bool
}
