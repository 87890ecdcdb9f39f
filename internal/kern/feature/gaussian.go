package feature

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// gaussian adds the bumps exp(−½ Σ ((x − center)/width)²). Left out, the
// centers are evenly spaced along one column and cluster means in several, and
// the width is the mean distance from a center to the next.
func (b *builder) gaussian(t *Term, columns []int) {
	if t.Size == 0 {
		t.Size = min(t.family().usual*len(columns), 100)
	}
	switch {
	case len(t.Centers) > 0:
	case len(columns) == 1:
		t.Centers = b.evenCenters(columns[0], t.Size)
	default:
		t.Centers = b.clusterCenters(columns, t.Size)
	}
	t.Size = len(t.Centers)
	gap := b.meanGap(t.Centers, columns)
	t.Width = byColumn(t.Width, columns, func(d int) float64 { return gap * b.frame.Columns[d].Spread })

	first, weights := len(b.Features), make([]float64, len(columns))
	for i, width := range t.Width {
		weights[i] = -0.5 / (width * width)
	}
	centers := make([][][]float64, t.Size) // each as a set of one point
	for k, center := range t.Centers {
		b.add("bump"+strconv.Itoa(k+1), Other)
		centers[k] = slices.Collect(slices.Chunk(center, 1))
	}
	b.steps = append(b.steps, func(dst, x frame.Points) {
		inputs := frame.Pick(x, columns)
		for k, center := range centers {
			simd.SquaredDistances(dst[first+k], center, inputs, weights)
			simd.Exp(dst[first+k], dst[first+k])
		}
	})
}

func (b *builder) evenCenters(d, count int) [][]float64 {
	c := b.frame.Columns[d]
	if count == 1 {
		return [][]float64{{(c.Min + c.Max) / 2}}
	}
	return slices.Collect(slices.Chunk(floats.Span(make([]float64, count), c.Min, c.Min+b.span(d)), 1))
}

// distance is in units of each column's spread.
func (b *builder) distance(p, q []float64, columns []int) float64 {
	var sum float64
	for i, d := range columns {
		z := (p[i] - q[i]) / b.frame.Columns[d].Spread
		sum += z * z
	}
	return math.Sqrt(sum)
}

// meanGap is the mean distance from a center to the nearest other, or 1.
func (b *builder) meanGap(centers [][]float64, columns []int) float64 {
	var sum float64
	for _, p := range centers {
		gap := math.Inf(1)
		for _, q := range centers {
			if distance := b.distance(p, q, columns); distance > 0 {
				gap = min(gap, distance)
			}
		}
		sum += gap
	}
	if math.IsInf(sum, 0) {
		return 1
	}
	return sum / float64(len(centers))
}

// clusterCenters is Lloyd's k-means on a sample of the rows, started from
// points that are each the farthest from those before. It returns fewer than
// count where there are not that many distinct rows.
func (b *builder) clusterCenters(columns []int, count int) [][]float64 {
	const (
		rounds = 8
		// A rival must win by more than rounding, or on a grid, which is full of
		// ties, a change of units would change the centers.
		margin = 1 + 1e-6
	)
	sample := frame.Points(frame.Pick(b.frame.X, columns)).Pick(frame.Spaced(b.frame.X.Len(), max(2000, count)))
	points := slices.Collect(slices.Chunk(sample.Matrix().RawMatrix().Data, len(columns)))
	gaps, owners := make([]float64, len(points)), make([]int, len(points))
	claim := func(k int, center []float64) {
		for i, p := range points {
			if distance := b.distance(p, center, columns); k == 0 || distance*margin < gaps[i] {
				gaps[i], owners[i] = distance, k
			}
		}
	}
	var centers [][]float64
	for next := 0; len(centers) < count && (centers == nil || gaps[next] > 0); {
		claim(len(centers), points[next])
		centers = append(centers, slices.Clone(points[next]))
		farthest := slices.Max(gaps)
		next = slices.IndexFunc(gaps, func(gap float64) bool { return gap*margin >= farthest })
	}
	for range rounds {
		members := make([]float64, len(centers))
		for i, k := range owners {
			members[k]++
			for d, v := range points[i] {
				if members[k] == 1 {
					centers[k][d] = v
				}
				centers[k][d] += (v - centers[k][d]) / members[k]
			}
		}
		for k, center := range centers {
			claim(k, center)
		}
	}
	return centers
}
