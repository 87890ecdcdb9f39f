package statespace

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// featureMap is a leaf of finite rank: k(x, x′) = φ(x)·φ(x′).
type featureMap struct {
	width int
	slots []int
	// fill writes a row for each feature and a column for each x: the values,
	// or their derivatives in the coordinate of a slot.
	fill func(dst linalg.Matrix, x frame.Points, slot int)
}

// noSlot asks for values rather than derivatives.
const noSlot = -1

// line is an input less its center.
func line(column int, center float64, centerSlot int) featureMap {
	return featureMap{1, []int{centerSlot}, func(dst linalg.Matrix, x frame.Points, slot int) {
		if slot == noSlot {
			simd.Affine(dst.Row(0), x[column], -center, 1)
		} else {
			simd.Fill(dst.Row(0), -1)
		}
	}}
}

// indicators has a feature for each level of a category, and one for all others.
func indicators(column, levels int) featureMap {
	return featureMap{levels + 1, nil, func(dst linalg.Matrix, x frame.Points, _ int) {
		dst.Zero()
		for i, code := range x[column] {
			dst.Set(feature.LevelOf(code, levels), i, 1)
		}
	}}
}

// basis is a basis's functions, each times its scale.
func basis(k *cov.Function, leaf *cov.Term) featureMap {
	set, scales := leaf.Basis(), leaf.Slots["scale"]
	width := len(set.Features)
	return featureMap{width, slices.Compact(slices.Clone(scales)), func(dst linalg.Matrix, x frame.Points, slot int) {
		rows := dst.Lines()
		set.Fill(rows, x)
		for j, row := range rows {
			if own := scales[set.Features[j].Group]; slot == noSlot || slot == own {
				simd.Affine(row, row, 0, k.Theta[own])
			} else {
				clear(row)
			}
		}
	}}
}

// powers is (x·x′ + offset²)^degree, by the binomial theorem.
func powers(k *cov.Function, leaf *cov.Term) featureMap {
	degree, offset := leaf.Degree, k.Value(leaf, "offset", 0)
	width := degree + 1
	if offset == 0 {
		width = 1
	}
	return featureMap{width, leaf.Slots["offset"], func(dst linalg.Matrix, x frame.Points, slot int) {
		for j := range width {
			size := math.Sqrt(float64(combin.Binomial(degree, j))) * math.Pow(offset, float64(j))
			if slot != noSlot {
				size *= float64(j)
			}
			row := simd.Fill(dst.Row(j), size)
			for range degree - j {
				simd.Mul(row, row, x[leaf.Columns[0]])
			}
		}
	}}
}

// gate is the logistic function that switches a kernel on or off.
func gate(k *cov.Function, leaf *cov.Term) featureMap {
	at, rate := k.Value(leaf, "at", 0), 1/k.Value(leaf, "width", 0)
	if leaf.Name == "before" {
		rate = -rate
	}
	slots := []int{leaf.Slots["at"][0], leaf.Slots["width"][0]}
	return featureMap{1, slots, func(dst linalg.Matrix, points frame.Points, slot int) {
		row, x := dst.Row(0), points[leaf.Columns[0]]
		simd.Affine(row, x, -at, 1)
		simd.Affine(row, row, 0, -rate)
		simd.Exp(row, row)
		for i, e := range row {
			s := 1 / (1 + e)
			switch slot {
			case noSlot:
				row[i] = s
			case slots[0]:
				row[i] = -s * (1 - s) * rate
			default:
				row[i] = -s * (1 - s) * rate * (x[i] - at)
			}
		}
	}}
}

// faintest is the share of a periodic kernel's variance at which a harmonic is
// dropped. The kernel then errs by less than 1e-7 of its variance.
const faintest = 1e-10

// harmonics is the periodic kernel as its Fourier series (Solin and Särkkä,
// 2014): a constant, then a cosine and a sine for each harmonic.
func harmonics(k *cov.Function, leaf *cov.Term) featureMap {
	frequency, origin := 1/k.Value(leaf, "period", 0), k.Kernel.Columns[leaf.Columns[0]].Min
	sizes, slopes := amplitudes(k.Value(leaf, "length", 0))
	slots := []int{leaf.Slots["period"][0], leaf.Slots["length"][0]}
	return featureMap{2*len(sizes) - 1, slots, func(dst linalg.Matrix, x frame.Points, slot int) {
		size, halfTurns := sizes, dst.Row(0)
		if slot == slots[1] {
			size = slopes
		}
		for j := 1; j < len(size); j++ {
			cos, sin := dst.Row(2*j-1), dst.Row(2*j)
			simd.Affine(halfTurns, x[leaf.Columns[0]], -origin, 1)
			simd.Affine(halfTurns, halfTurns, 0, 2*float64(j)*frequency)
			simd.SinCosPi(sin, cos, halfTurns)
			simd.Affine(cos, cos, 0, size[j])
			simd.Affine(sin, sin, 0, size[j])
			if slot == slots[0] {
				for i, angle := range halfTurns {
					cos[i], sin[i] = math.Pi*angle*sin[i], -math.Pi*angle*cos[i]
				}
			}
		}
		if slot == slots[0] {
			clear(dst.Row(0))
		} else {
			simd.Fill(dst.Row(0), size[0])
		}
	}}
}

// amplitudes returns the harmonics' standard deviations, and their derivatives
// in log length. With z = 1/length², harmonic j has variance q = 2e⁻ᶻIⱼ(z), or
// half that for j = 0. Its amplitude is (q − faintest)/√q rather than √q, so
// that it fades out and the evidence has no step where it is dropped.
func amplitudes(length float64) (sizes, slopes []float64) {
	z := 1 / (length * length)
	if z > maxSize*maxSize {
		return make([]float64, maxSize), nil // too many, and refused by its size
	}
	// Bessel functions are stable downwards: ratios[j] = Iⱼ₊₁/Iⱼ.
	ratios := make([]float64, 20+int(10*math.Sqrt(z)))
	tail := 0.0 // Σ Iₖ/Iⱼ over k > j
	for j := len(ratios) - 2; j >= 0; j-- {
		ratios[j] = 1 / (2*float64(j+1)/z + ratios[j+1])
		tail = ratios[j] * (1 + tail)
	}
	for j, q := 0, 1/(1+2*tail); q > faintest; j++ {
		logSlope := -2 * (float64(j) + z*(ratios[j]-1))
		sizes = append(sizes, (q-faintest)/math.Sqrt(q))
		slopes = append(slopes, (q+faintest)/(2*math.Sqrt(q))*logSlope)
		if q *= ratios[j]; j == 0 {
			q *= 2
		}
	}
	return sizes, slopes
}
