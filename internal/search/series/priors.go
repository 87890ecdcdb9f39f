package series

import (
	"math"
	"sync"
	"sync/atomic"
)

// Tuned holds trial values.
var Tuned = map[string]float64{}

var Evaluations, Climbs atomic.Int64

// Seen holds defaults.
var Seen sync.Map

// P is a trial value.
func P(name string, usual float64) float64 {
	if _, ok := Seen.Load(name); !ok {
		Seen.Store(name, usual)
	}
	if v, ok := Tuned[name]; ok {
		return v
	}
	return usual
}

// The size of a model.
const (
	mostRows                                       = 10_000 // the latest, on which it is tuned
	mostHarmonics, yearlyHarmonics, foundHarmonics = 28, 26, 8
	mostDrifting                                   = 12 // harmonics
	driftCycles                                    = 3  // that must be seen, for a drift to be told from noise
	surveyed                                       = 24 // siblings
	mostSeasons                                    = 3
	driverBumps                                    = 8
	levelBreadth                                   = 10 // spreads
)

// Climbing.
const (
	sketchedColumns = 16
	mostEvaluations = 20
	mostSettlings   = 6
	farthest        = 8    // widths from a prior's centre
	leastUnit       = 1e-5 // spreads, which keeps noiseless data inside double precision
)

// tolerance is in nats. On many rows a step costs more, and a nat matters less to a prediction.
func tolerance(rows int) float64 { return P("tol", 0.1) + float64(rows)/P("tolRows", 1000) }

// Surprises.
const (
	leastScale     = 0.3
	longestEpisode = 120
	mostRounds     = 8
	mostShifts     = 5
	mostRecurring  = 60
)

type priors struct {
	parameters
	line, season, decay, drift, driftMemory                                   value
	driver, curve, shift, recurring, occasion, ownOccasion, around, ownAround value
}

// pace is the log of the rows in a month.
func (r *rows) pace() float64 {
	perMonth := max(1, float64(len(r.y))/300)
	if r.axis.Dated {
		perMonth = 1 / (12 * r.step)
	}
	return math.Log(min(max(perMonth, 1.0/12), 30))
}

func (r *rows) priors() priors {
	pace := r.pace()
	at := func(name string, median, byPace, width float64) value {
		return about(math.Exp(P(name, math.Log(median))+min(pace, 0)*P(name+"Pace", byPace)+max(pace, 0)*P(name+"Fast", byPace)), math.Exp(P(name+"Width", math.Log(width))))
	}
	return priors{
		parameters: parameters{unit: about(0.2, 3), noise: at("noise", 0.8, 0.2, 0.8), walk: at("walk", 0.35, -0.35, 1),
			slope: at("slope", 0.06, -0.7, 1), damping: at("damping", 12, 0.35, 0.6),
			brief: fading{at("variation", 0.4, 0, 1), at("memory", 2, 0.2, 0.8)}, slow: fading{at("slow", 0.4, 0, 1), at("slowMemory", 10, 0.35, 0.6)},
		},
		drift: at("drift", 0.15, 0, 1), driftMemory: at("driftMemory", 10, 0, 1),
		line: at("line", 0.08, -0.8, 1), season: at("season", 0.8, 0, 1.5), decay: at("decay", 0.7, 0, 0.6),
		recurring: about(5, 1.5), occasion: about(2, 1.5), ownOccasion: about(1, 1.5), around: about(0.5, 1.5), ownAround: about(0.3, 1.5),
		driver: about(2, 2), curve: about(0.5, 2), shift: about(10, 1.5),
	}
}

func outlooks(pace float64) []outlook {
	return []outlook{
		{"line + damped trend + random walk", true, true, true, 0},
		{"line + random walk", true, true, false, P("oLineWalk", 0)},
		{"damped trend + random walk", false, true, true, P("oDamped", 0) + pace*P("oDampedPace", 0)},
		{"random walk", false, true, false, P("oWalk", -1) + pace*P("oWalkPace", 0)},
		{"line", true, false, false, P("oLine", -1.5)},
		{"level", false, false, false, P("oLevel", -1)},
	}
}
