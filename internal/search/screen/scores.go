package screen

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

const (
	curveDegree = 12   // of the wiggliest curve that is looked for
	pairWork    = 1e10 // multiplications, in one search of pairs
	// The scores of so many inputs with so many stay in the cache.
	blockInputs, tileInputs = 96, 384
)

// table has a row for each input: cos(π·rank), standardised. Polynomials in that are
// cosines of the rank, and so resolve a curve equally wherever the rows are.
type table struct {
	linalg.Matrix
	frame frame.Frame
}

func newTable(ctx context.Context, f frame.Frame) table {
	t := table{linalg.New(len(f.X), f.X.Len()), f}
	par.For(ctx, t.Rows, func(d int) {
		shares := ranks(f.X[d])
		simd.SinCosPi(make([]float64, len(shares)), t.Row(d), shares)
		standardise(t.Row(d))
	})
	return t
}

// ranks are between 0 and 1, and ties share theirs.
func ranks(values []float64) []float64 {
	order, shares := frame.Ascending(values), make([]float64, len(values))
	for from, to := 0, 1; from < len(order); from, to = to, to+1 {
		for to < len(order) && values[order[to]] == values[order[from]] {
			to++
		}
		for _, i := range order[from:to] {
			shares[i] = float64(from+to) / float64(2*len(order))
		}
	}
	return shares
}

// NormalScores are in the order of the values, and spread as a normal is.
func NormalScores(values []float64) []float64 {
	scores := ranks(values)
	for i, rank := range scores {
		scores[i] = mathext.NormalQuantile(rank)
	}
	return scores
}

// standardise takes values of about unit size to a mean of 0 and a mean square of 1. Those
// that differ only by rounding become zeros, and it then reports false.
func standardise(values []float64) bool {
	n := float64(len(values))
	simd.Affine(values, values, -simd.Sum(values)/n, 1)
	size := math.Sqrt(simd.Dot(values, values) / n)
	if size < 1e-7 {
		clear(values)
		return false
	}
	simd.Affine(values, values, 0, 1/size)
	return true
}

// directions returns an orthonormal basis of the centred errors, so that their products
// with an idle standardised input are independent standard normals.
func directions(misses [][]float64) (all [][]float64) {
	for _, own := range misses {
		own = slices.Clone(own)
		for _, other := range all {
			simd.Axpy(own, -simd.Dot(own, other), other)
		}
		if standardise(own) {
			simd.Affine(own, own, 0, 1/math.Sqrt(float64(len(own))))
			all = append(all, own)
		}
	}
	return all
}

// tail is the chance that so many standard normals have a larger sum of squares.
func tail(squares float64, count int) float64 {
	if count == 0 {
		return 1
	}
	return mathext.GammaIncRegComp(float64(count)/2, squares/2)
}

// singles returns each input's chance of fitting the errors so well if it were idle, and 1
// for those found.
func (t table) singles(ctx context.Context, misses [][]float64, found []int) []float64 {
	chances, errors := slices.Repeat([]float64{1}, t.Rows), directions(misses)
	par.For(ctx, t.Rows, func(d int) {
		switch {
		case slices.Contains(found, d):
		case t.frame.Columns[d].IsCategory():
			chances[d] = levelsChance(t.frame.X[d], errors)
		default:
			chances[d] = curveChance(t.Row(d), errors)
		}
	})
	return chances
}

// levelsChance is the analysis of variance.
func levelsChance(levels []float64, errors [][]float64) float64 {
	counts, squares := make([]float64, int(slices.Max(levels))+1), 0.0
	for _, level := range levels {
		counts[int(level)]++
	}
	for _, own := range errors {
		sums := make([]float64, len(counts))
		for i, level := range levels {
			sums[int(level)] += own[i]
		}
		for level, sum := range sums {
			squares += sum * sum * float64(len(levels)) / max(1, counts[level])
		}
	}
	seen := len(slices.DeleteFunc(counts, func(count float64) bool { return count == 0 }))
	return tail(squares, (seen-1)*len(errors))
}

// curveChance is Neyman's smooth test, at the best degree k, whose share of the chance is
// 1/k(k + 1). The orthogonal polynomials come from their three-term recurrence.
func curveChance(x []float64, errors [][]float64) float64 {
	n, least, squares := float64(len(x)), 1.0, 0.0
	older, latest, next := simd.Fill(make([]float64, len(x)), 1), slices.Clone(x), make([]float64, len(x))
	for k := 1; k <= curveDegree && standardise(latest); k++ {
		for _, own := range errors {
			z := simd.Dot(latest, own)
			squares += z * z
		}
		if count := k * len(errors); k == 1 || squares > float64(count) { // or the tail is over 1/6, and its share over 1
			least = min(least, float64(k*(k+1))*tail(squares, count))
		}
		simd.Mul(next, latest, x)
		simd.Axpy(next, -simd.Dot(next, latest)/n, latest)
		simd.Axpy(next, -simd.Dot(next, older)/n, older)
		older, latest, next = latest, next, older
	}
	return least
}

// pairs returns the inputs of the product of two that best fits the errors, if that is
// beyond chance, less any that is found already. Where the pairs are too many, one of the two
// must be found, or be among the likeliest alone.
func (t table) pairs(ctx context.Context, misses [][]float64, singles []float64, found []int) []int {
	errors, isFound := directions(misses), func(d int) bool { return slices.Contains(found, d) }
	order := slices.Concat(found, slices.DeleteFunc(frame.Ascending(singles), isFound))
	firsts := min(t.Rows, max(len(found), int(pairWork/float64(t.Rows*t.Cols*max(1, len(errors))))))
	// With those first, a block need only meet itself and the inputs after it.
	sorted := linalg.New(t.Rows, t.Cols)
	for k, d := range order {
		copy(sorted.Row(k), t.Row(d))
	}
	bests := make([]pair, (firsts+blockInputs-1)/blockInputs)
	par.For(ctx, len(bests), func(block int) {
		from := block * blockInputs
		bests[block] = bestPair(ctx, sorted, from, min(from+blockInputs, firsts), len(found), errors)
	})
	var best pair
	for _, p := range bests {
		if p.squares > best.squares {
			best = p
		}
	}
	if best.squares == 0 || tail(best.squares, len(errors))*float64(firsts*t.Rows) >= chance {
		return nil
	}
	return slices.DeleteFunc([]int{order[best.first], order[best.second]}, isFound)
}

// pair is two rows of a table, with the sum of their product's squared scores.
type pair struct {
	first, second int
	squares       float64
}

// bestPair takes a first from the given rows of x, and a later second that is not among the leading found.
func bestPair(ctx context.Context, x linalg.Matrix, from, to, found int, errors [][]float64) (best pair) {
	weighted, scores, squares := linalg.New(to-from, x.Cols), make([]float64, blockInputs*tileInputs), make([]float64, blockInputs*tileInputs)
	for left := max(from+1, found); left < x.Rows; left += tileInputs {
		seconds := x.Slice(left, min(left+tileInputs, x.Rows), 0, x.Cols)
		size := weighted.Rows * seconds.Rows
		clear(squares)
		for _, own := range errors {
			for k := range weighted.Rows {
				simd.Mul(weighted.Row(k), x.Row(from+k), own)
			}
			linalg.Product(ctx, linalg.View(scores[:size], weighted.Rows, seconds.Rows), 1, weighted, linalg.Plain, seconds, linalg.Transposed, 0)
			simd.MulAdd(squares[:size], scores, scores)
		}
		for i, square := range squares[:size] {
			if square > best.squares && from+i/seconds.Rows < left+i%seconds.Rows {
				best = pair{from + i/seconds.Rows, left + i%seconds.Rows, square}
			}
		}
	}
	return best
}

// jointScore is the slope of the evidence towards a line in every input that is not found,
// in the standard deviations that it would have if they were all idle.
func (t table) jointScore(ctx context.Context, misses [][]float64, found []int) float64 {
	errors, n := directions(misses), float64(t.Cols)
	rest := t.Clone()
	for _, d := range found {
		clear(rest.Row(d))
	}
	size, op := t.Rows, linalg.Plain // either Gram matrix has the norm of the other
	if t.Cols < t.Rows {
		size, op = t.Cols, linalg.Transposed
	}
	gram := linalg.New(size, size)
	linalg.SymmetricProduct(ctx, gram, 1/(n-1), rest, op, 0)
	var trace, norm, squares float64
	for i := range size {
		own, before := gram.At(i, i), gram.Row(i)[:i]
		trace, norm = trace+own, norm+own*own+2*simd.Dot(before, before)
	}
	for _, own := range errors {
		for d := range rest.Rows {
			z := simd.Dot(rest.Row(d), own)
			squares += z * z
		}
	}
	count := float64(len(errors))
	variance := 2 * count * (norm - trace*trace/(n-1))
	if !(variance > 0) {
		return 0
	}
	return (squares - count*trace) / math.Sqrt(variance)
}
