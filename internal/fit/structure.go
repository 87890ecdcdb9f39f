package fit

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// The kernel of a table is a surface over all the inputs. It may be followed by a line
// in each number, a curve in each of those that matter most, and an effect for each level
// of the categories that do.

// surface is on every input but those left out. On none it is a constant.
func surface(family string, f frame.Frame, leftOut []int) cov.Tree {
	if len(leftOut) == len(f.Columns) {
		return cov.Leaf("constant")
	}
	tree := cov.Leaf(family)
	if leftOut != nil {
		tree.On = references(f, frame.Others(len(f.Columns), leftOut))
	}
	return tree
}

// references names columns for a kernel, by number if a name is not theirs alone.
func references(f frame.Frame, columns []int) []string {
	all := f.Names()
	names := frame.Pick(all, columns)
	for k, d := range columns {
		if slices.Index(all, names[k]) != d {
			names[k] = strconv.Itoa(d + 1)
		}
	}
	return names
}

// withSurface gives the first term another family.
func withSurface(kernel cov.Tree, family string) cov.Tree {
	terms := slices.Clone(kernel.Operands(cov.SumName))
	terms[0].Name = family
	return cov.Sum(terms...)
}

// withParts adds the lines, curves and effects to a tuned surface.
func withParts(kernel cov.Tree, f frame.Frame, tuned *cov.Function) cov.Tree {
	lengths := tuned.Part([]int{0}).Lengths()
	read := slices.DeleteFunc(frame.All(len(lengths)), func(d int) bool { return math.IsInf(lengths[d], 1) || f.Columns[d].Min == f.Columns[d].Max })
	terms := []cov.Tree{kernel}
	if numbers := slices.DeleteFunc(slices.Clone(read), func(d int) bool { return f.Columns[d].IsCategory() }); len(numbers) > 0 {
		terms = append(terms, cov.BasisLeaf(cov.Basis{Spec: feature.Spec{Terms: []feature.Term{{Name: feature.Linear, On: references(f, numbers)}}}}))
	}
	slices.SortStableFunc(read, func(a, b int) int { return cmp.Compare(lengths[a]/f.Columns[a].Spread, lengths[b]/f.Columns[b].Spread) })
	for _, d := range slices.Sorted(slices.Values(read[:min(len(read), mostCurves)])) {
		part := cov.Tree{Name: "matern32", On: references(f, []int{d})}
		if f.Columns[d].IsCategory() {
			part.Name = "linear"
			part = part.Set("offset", param.Value{Kind: param.Fixed})
		}
		terms = append(terms, part)
	}
	return cov.Sum(terms...)
}

// setTablePriors expects the surface to be smooth and as large as the target, and each
// part to be small unless the rows insist.
func setTablePriors(terms []*cov.Term, k *cov.Kernel, labels bool) {
	expect := func(slot int, factor, sigma float64) {
		s := &k.Slots[slot]
		s.Start, s.Typical, s.Weak = s.Start*factor, s.Start*factor, param.Prior{Family: param.LogNormal, A: s.Start * factor, B: sigma}
	}
	whole := math.Sqrt(float64(len(k.Summands())))
	for i, term := range terms {
		if term.Name == cov.ProductName {
			continue // a gap may hide as much as the surface shows
		}
		scale, lengths := term.Slots["scale"][0], slices.Compact(slices.Clone(term.Slots["length"]))
		switch {
		case i == 0 && labels: // the classifier's search has priors of its own
		case i == 0:
			expect(scale, whole, 1.5)
			for _, slot := range lengths {
				expect(slot, 4, 1.2)
			}
		case term.Name == cov.BasisName:
			expect(scale, whole*0.4, 1)
		default:
			expect(scale, 0.4, 1)
			for _, slot := range lengths {
				expect(slot, 2, 0.7)
			}
		}
	}
}
