// Package encode turns a table's inputs into those that a kernel sees: with long
// tails drawn in, gaps filled, and a further column that flags each input's gaps.
package encode

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/par"
)

// Input is the treatment of one column.
type Input struct {
	// Median fills a gap.
	Median float64 `json:"median"`
	// Unless Width is 0 the column is warped by asinh((x − Origin)/Width), which is a
	// logarithm far from the origin and is defined on both sides of it. The warp keeps
	// the median and the slope there, and so the column's units.
	Origin float64 `json:"origin,omitempty"`
	Width  float64 `json:"width,omitempty"`
	// Flagged says that a column tells where this one has gaps.
	Flagged bool `json:"flagged,omitempty"`
	// Hidden is the variance of the function that a gap leaves unknown.
	Hidden float64 `json:"hidden,omitempty"`
	// Apart says that a category is dealt with outside the kernel, which sees one level.
	Apart bool `json:"apart,omitempty"`
}

// Encoding has an Input for each column. Nil changes nothing, and allows no gap.
type Encoding []Input

const (
	leastFlaggedGaps  = 3
	leastWarpedValues = 6 // distinct ones
	leastWarpedSkew   = 1
)

// New fills and flags the gaps of a frame, and warps each column that is skewed.
func New(f frame.Frame) Encoding {
	e := make(Encoding, len(f.Columns))
	par.Columns(f.X.Len(), len(e), func(d int) {
		c, known := f.Columns[d], slices.Clone(frame.Known(f.X[d]))
		if c.IsCategory() || len(known) == 0 {
			return
		}
		slices.Sort(known)
		e[d] = Input{Median: known[len(known)/2], Flagged: f.X.Len()-len(known) >= leastFlaggedGaps}
		if c.Calendar == nil {
			e[d].Origin, e[d].Width = symmetrise(known)
		}
	})
	return e
}

// symmetrise returns the mildest warp, about the end opposite to the long tail, that
// leaves no skew. It stops at the spacing of the values near that end.
func symmetrise(sorted []float64) (origin, width float64) {
	distinct := slices.Compact(slices.Clone(sorted))
	if len(distinct) < leastWarpedValues {
		return 0, 0
	}
	warped := make([]float64, len(sorted))
	skew := func(origin, width float64) float64 {
		for i, v := range sorted {
			warped[i] = math.Asinh(math.Abs(v-origin) / width)
		}
		return stat.Skew(warped, nil)
	}
	span := sorted[len(sorted)-1] - sorted[0]
	switch plain := skew(sorted[0], 100*span); {
	case math.Abs(plain) < leastWarpedSkew:
		return 0, 0
	case plain < 0:
		slices.Reverse(distinct)
	}
	origin, width = distinct[0], span
	finest := math.Abs(distinct[max(1, len(distinct)/50)] - origin)
	for width > 1.5*finest && skew(origin, width) > 0 {
		width /= 1.5
	}
	return origin, width
}

// Unwarped returns the encoding with its gaps treated as before, and no warp.
func (e Encoding) Unwarped() Encoding {
	e = slices.Clone(e)
	for d := range e {
		e[d].Origin, e[d].Width = 0, 0
	}
	return e
}

// Apart lists the columns that the kernel does not see.
func (e Encoding) Apart() []int {
	return slices.DeleteFunc(frame.All(len(e)), func(d int) bool { return !e[d].Apart })
}

// Warps reports whether any input is warped.
func (e Encoding) Warps() bool {
	return slices.ContainsFunc(e, func(in Input) bool { return in.Width != 0 })
}

// Columns adds the flags to the descriptions of the inputs, whose summaries are left
// as they were.
func (e Encoding) Columns(columns []frame.Column) []frame.Column {
	all := slices.Clip(columns)
	for d, in := range e {
		if in.Flagged {
			all = append(all, frame.Column{Column: dataset.Column{Name: columns[d].Name + " missing", Levels: []string{"no", "yes"}}, Max: 1, Spread: 0.5, Flag: true})
		}
	}
	return all
}

// Nouns are what a sentence calls each of the Columns.
func (e Encoding) Nouns(columns []frame.Column) []string {
	nouns := frame.Frame{Columns: columns}.Names()
	for d, in := range e {
		if in.Flagged {
			nouns = append(nouns, "the gaps in "+columns[d].Name)
		}
	}
	return nouns
}

// Frame encodes a frame, and summarises it anew.
func (e Encoding) Frame(f frame.Frame) frame.Frame {
	if e == nil {
		return f
	}
	described := make([]dataset.Column, 0, len(e))
	for _, c := range e.Columns(f.Columns) {
		described = append(described, c.Column)
	}
	f = frame.New(e.Points(nil, f.X, f.Columns), described)
	for d := len(e); d < len(f.Columns); d++ {
		f.Columns[d].Flag = true
	}
	return f
}

// Points encodes x, in the storage of dst as far as that goes. With a nil dst it shares the columns that it
// leaves as they are. A category's gaps are a level of their own, after the one for levels that training never saw.
func (e Encoding) Points(dst, x frame.Points, columns []frame.Column) frame.Points {
	if e == nil {
		return x
	}
	shares := dst == nil
	dst = slices.Grow(dst[:0], len(e))
	next := func() []float64 {
		dst = slices.Grow(dst, 1)[:len(dst)+1]
		last := &dst[len(dst)-1]
		*last = slices.Grow((*last)[:0], x.Len())[:x.Len()]
		return *last
	}
	for d, in := range e {
		if shares && in.Width == 0 && !in.Apart && !slices.ContainsFunc(x[d], math.IsNaN) {
			dst = append(dst, x[d])
			continue
		}
		encoded, fill := next(), in.Median
		if columns[d].IsCategory() {
			fill = float64(len(columns[d].Levels) + 1)
		}
		for i, v := range x[d] {
			if encoded[i] = in.warp(v); math.IsNaN(v) {
				encoded[i] = fill
			}
		}
		if in.Apart {
			clear(encoded)
		}
	}
	for d, in := range e {
		if in.Flagged {
			flags := next()
			for i, v := range x[d] {
				if flags[i] = 0; math.IsNaN(v) {
					flags[i] = 1
				}
			}
		}
	}
	return dst
}

func (in Input) warp(v float64) float64 {
	if in.Width == 0 {
		return v
	}
	centre := in.Median - in.Origin
	return in.Median + math.Hypot(in.Width, centre)*(math.Asinh((v-in.Origin)/in.Width)-math.Asinh(centre/in.Width))
}

// Warp encodes a value of input d that is not a gap.
func (e Encoding) Warp(d int, v float64) float64 {
	if e == nil {
		return v
	}
	return e[d].warp(v)
}

// Stretch is how far the encoded input d moves for each unit of the input, near v.
func (e Encoding) Stretch(d int, v float64) float64 {
	if e == nil || e[d].Width == 0 {
		return 1
	}
	return math.Hypot(e[d].Width, e[d].Median-e[d].Origin) / math.Hypot(e[d].Width, v-e[d].Origin)
}

// Hidden is the variance that the gaps of row i leave unknown.
func (e Encoding) Hidden(x frame.Points, i int) (variance float64) {
	for d, in := range e {
		if in.Hidden != 0 && math.IsNaN(x[d][i]) {
			variance += in.Hidden
		}
	}
	return variance
}
