package cov

import (
	"slices"
	"strconv"

	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Features is a kernel in weight space: k(x, x′) = Σⱼ SD[j]² φⱼ(x) φⱼ(x′). The
// functions φ do not depend on θ.
type Features struct {
	SD []float64 // of each weight's prior; may be 0

	blocks []block
}

// block is the features of one summand.
type block struct {
	*Term
	summand, from int
}

// Features returns the expansion of a sum of basis, constant and linear leaves,
// the last with a fixed center. Any other kernel has none.
func (f *Function) Features() (*Features, bool) {
	features, all := f.FiniteFeatures()
	if !all {
		return nil, false
	}
	return features, true
}

// FiniteFeatures expands the summands that have an expansion, and reports
// whether all do.
func (f *Function) FiniteFeatures() (features *Features, all bool) {
	terms := []*Term{f.Root}
	if f.Root.Name == SumName {
		terms = f.Root.Terms
	}
	features = &Features{}
	for summand, t := range terms {
		if t.features == nil {
			continue
		}
		features.blocks = append(features.blocks, block{t, summand, len(features.SD)})
		for j := range t.features.Features {
			own, further := t.sdSlots(j)
			sd := f.Theta[own]
			if further >= 0 {
				sd *= f.Theta[further]
			}
			features.SD = append(features.SD, sd)
		}
	}
	return features, len(features.blocks) == len(terms)
}

// sdSlots returns the slots whose product is the prior standard deviation of a
// leaf's weight j. The second may be −1.
func (t *Term) sdSlots(j int) (own, further int) {
	switch {
	case t.Name == BasisName:
		return t.Slots[scale.name][t.features.Features[j].Group], -1
	case t.Name == feature.Linear && j == 0:
		return t.Slots[scale.name][0], t.Slots[offset.name][0]
	}
	return t.Slots[scale.name][0], -1
}

// expand gives a constant or linear leaf its features, if they are fixed.
func (c *compiler) expand(t *Term) {
	if t.Name != feature.Constant && t.Name != feature.Linear {
		return
	}
	var scaling feature.Scaling
	for i, d := range t.Columns {
		slot := c.Slots[t.Slots[center.name][i]]
		if c.Columns[d].IsCategory() {
			continue
		}
		if !slot.Fixed {
			return
		}
		scaling.Center, scaling.Spread = append(scaling.Center, slot.Start), append(scaling.Spread, 1)
	}
	spec := feature.Spec{Terms: []feature.Term{{Name: t.Name, On: t.source.On}}}
	// The one failure is too many features, and then function space will serve.
	if set, err := feature.Bind(spec, scaling, c.frame); err == nil {
		t.features = set
	}
}

// Fill writes φ at the points x: dst has a column for each feature, as long as
// those of x.
func (f *Features) Fill(dst, x frame.Points) {
	for _, b := range f.blocks {
		b.features.Fill(dst[b.from:], x)
	}
}

// Pull adds to grad, which has an entry for each of the kernel's slots, the
// gradient of a function whose derivatives in log SD are given. It adds nothing
// for a linear leaf's center, which is fixed.
func (f *Features) Pull(grad, byLogSD []float64) {
	for _, b := range f.blocks {
		for j := range b.features.Features {
			own, further := b.sdSlots(j)
			grad[own] += byLogSD[b.from+j]
			if further >= 0 {
				grad[further] += byLogSD[b.from+j]
			}
		}
	}
}

// Describe lists the features. Their groups count from 0 in each summand.
func (f *Features) Describe() []feature.Feature {
	var all []feature.Feature
	for _, b := range f.blocks {
		all = append(all, b.features.Features...)
	}
	return all
}

// Within returns 1 for each feature of the chosen summands, and 0 for the rest.
func (f *Features) Within(summands []int) []float64 {
	mask := make([]float64, len(f.SD))
	for _, b := range f.blocks {
		if slices.Contains(summands, b.summand) {
			simd.Fill(mask[b.from:b.from+len(b.features.Features)], 1)
		}
	}
	return mask
}

// Written maps weights back to the basis as written, in the user's units. It
// takes a matrix with a row for each feature, such as a mean or a square root of
// a covariance, and returns one with a row for each name.
//
// A function that several summands have, such as the constant, is named once and
// gets the sum of their weights. Unseen levels are left out.
func (f *Features) Written(weights linalg.Matrix) (names []string, written linalg.Matrix) {
	described := f.Describe()
	rows, shared, uses := make([]int, len(described)), map[feature.Feature]int{}, map[string]int{}
	for j, d := range described {
		d.Group = 0
		row, seen := shared[d]
		if d.Kind != feature.Unseen && (!seen || d.Kind == feature.Other) {
			row, shared[d] = len(names), len(names)
			if uses[d.Name]++; uses[d.Name] > 1 {
				d.Name += "_" + strconv.Itoa(uses[d.Name])
			}
			names = append(names, d.Name)
		}
		rows[j] = row
	}
	written = linalg.New(len(names), weights.Cols)
	for _, b := range f.blocks {
		// The highest powers go first: their shares are the smallest.
		for j, d := range slices.Backward(b.features.Features) {
			for _, share := range b.features.Expansion(j) {
				if d.Kind != feature.Unseen {
					simd.Axpy(written.Row(rows[b.from+share.Index]), share.Amount, weights.Row(b.from+j))
				}
			}
		}
	}
	return names, written
}
