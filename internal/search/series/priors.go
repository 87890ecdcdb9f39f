package series

import "math"

// The values here were chosen by the accuracy of forecasts, on every second series of the M3
// competition and of a sample of M4, and on four daily series of business data.

// The size of a model.
const (
	mostRows                                       = 10_000 // the latest, on which it is tuned
	mostWeights                                    = 600
	mostSeasons                                    = 3
	mostHarmonics, yearlyHarmonics, foundHarmonics = 28, 26, 8
	mostDrifting                                   = 12 // harmonics
	// So many cycles must be seen for a season, and for its drift to be told from noise.
	leastCycles, driftCycles = 1.2, 3
	leastSlowRows            = 30 // to tell slow variation from the trend
	driverBumps              = 8
	levelBreadth             = 10 // spreads
)

// Climbing.
const (
	mostEvaluations = 20
	mostSettlings   = 6
	farthest        = 8    // widths from a prior's centre
	leastUnit       = 1e-5 // spreads, which keeps noiseless data inside double precision
)

// sketched is how many columns stand for the weights' errors in a gradient. The more rows, the
// less those matter.
func sketched(rows int) int { return min(max(4000/rows, 7), 16) }

// tolerance is in nats. On many rows a step costs more, and a nat matters less to a prediction.
func tolerance(rows int) float64 { return 0.4 + float64(rows)/1000 }

// Surprises. Scores are in standard deviations, and prices in nats.
const (
	leastJudged                = 8   // rows
	leastScale                 = 0.3 // of an ordinary score, so that exact rows do not make all others odd
	surprising, recurs         = 4.1, 4.3
	fewRowsMargin              = 23 // over the rows, is added to the first
	ordinary, confirmed        = 3.5, 3
	shiftPrice, episodePrice   = 3, 3.3
	longestEpisode, mostRounds = 120, 8
	mostShifts, mostRecurring  = 5, 60
)

// The average.
const (
	mostMembers = 6
	leastWeight = 0.03 // of the best's
	// More rows settle the kind of trend by themselves, within the model that has them all.
	mostOutlookRows = 3000
	// A trend that cannot wander is not tuned if it starts so many nats behind, and one more for each 20 rows.
	hopeless = 20
	// In a series four times as long as this, and as two of its cycles, older rows count less.
	leastHorizon = 100
)

// The log odds of the target itself and of its logarithm, against its root.
const (
	plainOdds, logarithmOdds = 0.8, 0.3
	// Of a monthly series; each unit of pace below that moves them so far toward the target itself.
	slowPlainOdds, slowLogarithmOdds = 0.2, 0.4
	// What a logarithm pays for the variance of its trend over the steps ahead, and for the square of
	// its growth, up to the third.
	doubtPrice, growthPrice, mostSquaredGrowth = 2, 2, 2
)

// A series of fewer rows than this is young: it cannot settle the size of its own errors.
const youngRows = 2 * leastJudged

// Bands.
const (
	// The latest errors are averaged over so many rows and such a share of all, with further rows of the usual size.
	unrestRows, unrestShare, calmRows = 11, 0.15, 8
	// The weight of a more restless future is the first, and the second over the rows and the third.
	restlessWeight, restlessFewWeight, restlessRows = 0.11, 1.8, 10
	// It adds these to the logs of the walk and the slope.
	restlessWalk, restlessSlope = 0.2, 0.45
	// Its magnification grows with the pace past that of weeks, and under a logarithm shrinks with the doubt.
	excessPerPace, weeklyPace, excessPerDoubt = 0.4, 1.5, 3.3
	// Student's 95% interval, on a few rows, is wider than the normal's by so many variances of log σ, in its logarithm.
	quantilePerDoubt = 3
)

// Siblings.
const (
	surveyed = 24
	alike    = 3 // nats in favour of being like them
	// A size may differ from theirs by so much, in its logarithm, beyond their own differences. A
	// young series is held closer, since its few rows would often show a calm that is only chance.
	unlike, youngUnlike = 0.7, 0.2
)

// priors are those of a model's values.
type priors struct {
	parameters
	line, season, decay, drift, driftMemory value
	driver, curve, shift, recurring         value
	// Of holidays and events: in common and each one's own, on the day and around it.
	occasion, ownOccasion, around, ownAround value
}

// monthly counts the rows in a month. Without dates, a long series is taken to be a frequent one.
func (r *rows) monthly() float64 {
	if r.axis.Dated {
		return max(1/(12*r.step), 1.0/12)
	}
	return max(1, float64(len(r.y))/300)
}

// pace is its logarithm, up to daily rows.
func (r *rows) pace() float64 { return math.Log(min(r.monthly(), 30)) }

func (r *rows) priors() priors {
	pace := r.pace()
	// A median is that of monthly rows, times a power of the rows in a month: one for slower
	// series, and one for faster.
	at := func(median, slower, faster, width float64) value {
		return about(median*math.Exp(slower*min(pace, 0)+faster*max(pace, 0)), width)
	}
	return priors{
		parameters: parameters{
			unit:    about(0.2, 3),
			noise:   at(0.85, 0.15, 0.15, 0.85),
			walk:    at(0.45, -0.35, -0.65, 1),
			slope:   at(0.055, -0.85, -1, 0.9),
			damping: about(10*math.Pow(min(r.monthly(), 24*30), 0.33), 0.7),
			brief:   fading{at(0.4, 0.35, 0, 1.2), at(1.7, 0.3, 0.2, 0.6)},
			slow:    fading{at(0.7, -0.15, -0.15, 0.95), at(10, 0.35, 0.35, 0.7)},
		},
		line:   at(0.09, -0.8, -0.8, 1),
		season: at(0.75, 0.1, 0.3, 1.75), decay: at(1.15, -0.05, -0.05, 0.65),
		drift: at(0.2, 0.1, -0.05, 1), driftMemory: about(13, 1.1),
		driver: about(2, 2), curve: about(0.5, 2), shift: about(10, 1.5), recurring: about(5, 1.5),
		occasion: about(2, 1.5), ownOccasion: about(1, 1.5), around: about(0.5, 1.5), ownAround: about(0.3, 1.5),
	}
}

// outlooks lists the kinds of trend. The first holds all the others.
var outlooks = []outlook{
	{name: "line + damped trend + random walk", line: true, damping: true, walk: true},
	{name: "line + random walk", line: true, walk: true},
	{name: "damped trend + random walk", damping: true, walk: true, logOdds: -0.2},
	{name: "random walk", walk: true, logOdds: -1.2},
	{name: "line", line: true, logOdds: -1.2},
	{name: "level"},
}
