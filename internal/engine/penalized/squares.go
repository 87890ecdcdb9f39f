package penalized

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// dependent is the share of a column's length below which what the columns before
// it leave unexplained counts as nothing.
const dependent = 1e-10

// restricted returns the problem with the weights that are not free held at
// zero, and with the given square roots of curvatures added to the others.
func restricted(t design.Triangle, free []bool, roots []float64) design.Triangle {
	scales, penalty := make([]float64, len(free)), slices.Repeat([]float64{1}, len(free))
	for j := range free {
		if free[j] {
			scales[j], penalty[j] = 1, roots[j]
		}
	}
	return t.Scaled(scales).Penalized(penalty, nil)
}

// absent reports whether feature j is a level that no row has.
func absent(t design.Triangle, described []feature.Feature, j int) bool {
	return described[j].Kind == feature.Unseen || described[j].Kind == feature.Level && floats.Norm(t.Column(j), 2) == 0
}

// presentLevels lists the levels that some row has, given their Unseen feature.
func presentLevels(t design.Triangle, described []feature.Feature, unseen int) []int {
	return slices.DeleteFunc(design.Levels(described, unseen), func(j int) bool { return absent(t, described, j) })
}

// references picks, of some levels that rows have, those that add nothing to the rest and
// to the terms before. For a category it is the first. For the cells of two it is a spanning
// forest of their levels: the first row and column, if no cell of those is empty.
func references(described []feature.Feature, levels []int) (held []int) {
	if described[levels[0]].Cell == [2]int{} {
		return levels[:1]
	}
	parents := map[int]int{} // the second category's levels are negative
	root := func(node int) int {
		for parents[node] != 0 {
			node = parents[node]
		}
		return node
	}
	for _, j := range levels {
		if a, b := root(described[j].Cell[0]), root(-described[j].Cell[1]); a != b {
			parents[b], held = a, append(held, j)
		}
	}
	return held
}

// leastSquares returns the best weights, and which were free to be chosen. A
// category's indicators add up to the constant, so its first level is held at
// zero, as the reference; without a constant the first category keeps them all.
func leastSquares(s design.Summary, described []feature.Feature) (w []float64, free []bool, err error) {
	free, count := make([]bool, len(described)), 0
	spansConstant := described[0].Kind == feature.One
	for j, d := range described {
		if free[j] = !absent(s.Triangle, described, j); free[j] {
			count++
		}
		if d.Kind == feature.Unseen {
			if levels := presentLevels(s.Triangle, described, j); spansConstant && len(levels) > 0 {
				for _, reference := range references(described, levels) {
					free[reference], count = false, count-1
				}
			}
			spansConstant = true
		}
	}
	if s.Count < count {
		return nil, nil, fmt.Errorf("least squares needs at least as many rows as weights, and has %d for %d; use a smaller basis, or a prior other than flat", s.Count, count)
	}
	const mostNamed = 5
	var faults []string
	for len(faults) < mostNamed {
		t := restricted(s.Triangle, free, make([]float64, len(free)))
		j := firstDependent(t)
		if j < 0 && faults == nil {
			return t.Solve(), free, nil
		}
		if j < 0 {
			break
		}
		faults, free[j] = append(faults, explainDependence(t, described, j)), false
	}
	return nil, nil, fmt.Errorf("the columns are collinear, so least squares has no single answer: %s; drop one of each set, or use a prior other than flat", strings.Join(faults, "; "))
}

// firstDependent returns the first column that those before it explain, or −1.
func firstDependent(t design.Triangle) int {
	for j := range t.Size() {
		if t.At(j, j) <= dependent*floats.Norm(t.Column(j), 2) {
			return j
		}
	}
	return -1
}

// explainDependence names the columns that column j is a combination of.
func explainDependence(t design.Triangle, described []feature.Feature, j int) string {
	const mostNamed = 12
	shares, length := slices.Clone(t.Column(j)[:j]), floats.Norm(t.Column(j), 2)
	linalg.SolveVec(t.Slice(0, j, 0, j), linalg.Transposed, shares)
	var names []string
	for i, share := range shares {
		if math.Abs(share)*floats.Norm(t.Column(i), 2) > math.Sqrt(dependent)*length {
			names = append(names, described[i].Name)
		}
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], "…")
	}
	if len(names) == 0 || len(names) == 1 && names[0] == described[0].Name && described[0].Kind == feature.One {
		return described[j].Name + " is the same on every row"
	}
	return described[j].Name + " follows from " + strings.Join(names, ", ")
}
