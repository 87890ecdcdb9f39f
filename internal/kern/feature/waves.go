package feature

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// fourier adds sin(2πkx/period) and cos(2πkx/period), times k^−decay, for
// k = 1…count and each column. Left out, the period is the column's range and one
// step more, which makes the functions orthogonal on evenly spaced rows.
func (b *builder) fourier(t *Term, columns []int) {
	t.Size = cmp.Or(t.Size, t.family().usual)
	t.Period = byColumn(t.Period, columns, func(d int) float64 { return b.span(d) + b.frame.Step(d) })
	var sizes []float64
	for k := 1; k <= t.Size; k++ {
		sizes = append(sizes, math.Pow(float64(k), -t.Decay))
	}
	for i, d := range columns {
		first, harmonics, period := len(b.Features), t.Size, t.Period[i]
		for k := 1; k <= harmonics; k++ {
			of := fmt.Sprintf("%d(%s)", k, b.frame.Columns[d].Name)
			b.add("sin"+of, Other)
			b.add("cos"+of, Other)
		}
		b.steps = append(b.steps, func(dst, x frame.Points) {
			// Whole cycles are removed exactly, so that a timestamp keeps its phase.
			// The phase waits in the last column to be written.
			phase := dst[first+2*harmonics-1]
			for i, v := range x[d] {
				phase[i] = math.FMA(-math.Floor(v/period), period, v) / period
			}
			for k, size := range sizes {
				sin, cos := dst[first+2*k], dst[first+2*k+1]
				simd.Affine(sin, phase, 0, float64(2*(k+1)))
				simd.SinCosPi(sin, cos, sin)
				if size != 1 {
					simd.Affine(sin, sin, 0, size)
					simd.Affine(cos, cos, 0, size)
				}
			}
		})
	}
}

// wavelet adds Haar's wavelets for each column. Level l = 1, 2, … cuts the
// interval into 2ˡ⁻¹ cells, each with a function that is 1 on its first half and
// −1 on its second. Beyond the interval the values at its ends carry on.
func (b *builder) wavelet(t *Term, columns []int) error {
	t.Size = cmp.Or(t.Size, t.family().usual)
	t.From = byColumn(t.From, columns, func(d int) float64 { return b.frame.Columns[d].Min })
	t.To = byColumn(t.To, columns, func(d int) float64 { return b.frame.Columns[d].Min + b.span(d) })
	for i, d := range columns {
		first, levels, from, span := len(b.Features), t.Size, t.From[i], t.To[i]-t.From[i]
		if !(span > 0) {
			return errors.New("from must be less than to; give both")
		}
		for level := range levels {
			for cell := range 1 << level {
				b.add(fmt.Sprintf("haar%d.%d(%s)", level+1, cell+1, b.frame.Columns[d].Name), Other)
			}
		}
		b.steps = append(b.steps, func(dst, x frame.Points) {
			// A row on the edge of a cell must fall on one side in any units.
			const nudge = 1e-9
			halves := 1 << levels
			for _, column := range dst[first : first+halves-1] {
				clear(column)
			}
			for i, v := range x[d] {
				// The finest half-cell's bits spell the path down the binary tree.
				node := halves + int(min(max((v-from)/span*float64(halves)+nudge, 0), float64(halves-1)))
				for ; node > 1; node /= 2 {
					dst[first+node/2-1][i] = float64(1 - 2*(node%2))
				}
			}
		})
	}
	return nil
}
