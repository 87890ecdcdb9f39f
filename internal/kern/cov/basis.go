package cov

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// BasisName is the family of Σⱼ scaleⱼ² φⱼ(x) φⱼ(x′): a basis whose weights have
// independent normal priors, with the scales as their standard deviations.
const BasisName = "basis"

// weightScale is one value for all the weights, or one for each feature.Group.
var weightScale = parameter{name: scale.name, perColumn: true, mayBeZero: true}

// Basis is what a basis leaf has besides its scale. A scale that is given
// applies to the basis as written; one left out, to its standard form.
type Basis struct {
	Spec    feature.Spec
	Scaling feature.Scaling
	ARD     bool // a scale that is left out is one for each weight
}

// BasisLeaf returns the leaf with its scale left out.
func BasisLeaf(b Basis) Tree { return Tree{Name: BasisName, Basis: &b} }

func (k Known) basis(n *expr.Node) (Tree, error) {
	arguments, err := n.Arguments(1, "of", scale.name, "standardize", "center", "spread")
	if err != nil {
		return Tree{}, err
	}
	if arguments["of"] == nil {
		return Tree{}, n.Errorf("say which basis, as in basis(polynomial(degree=3))")
	}
	var b Basis
	if b.Spec, err = feature.Parse(arguments["of"], k.Bases); err != nil {
		return Tree{}, err
	}
	if b.Scaling.Center, err = feature.ParseList(arguments["center"]); err != nil {
		return Tree{}, err
	}
	if b.Scaling.Spread, err = feature.ParseList(arguments["spread"]); err != nil {
		return Tree{}, err
	}
	if standardize := arguments["standardize"]; standardize != nil {
		if _, err := standardize.Choice("choice", "yes"); err != nil {
			return Tree{}, err
		}
		b.Scaling.Mode = feature.Standard
	}
	var values []param.Value
	if written := arguments[scale.name]; written != nil {
		if b.ARD = written.Kind == expr.Call && written.Items == nil && strings.EqualFold(written.Text, "ard"); !b.ARD {
			values, err = weightScale.parse(written)
		}
	}
	return BasisLeaf(b).Set(scale.name, values...), err
}

// ParseWeightScale reads the standard deviation of a basis's weights.
func ParseWeightScale(n *expr.Node) ([]param.Value, error) { return weightScale.parse(n) }

// FormatWeightScale is the inverse of ParseWeightScale.
func FormatWeightScale(values []param.Value, digits int) string {
	return weightScale.format(values, digits)
}

// arguments writes all but a scale that has values. For people, the lists of a
// scaling give way to a word.
func (b *Basis) arguments(digits int) []string {
	parts := []string{b.Spec.Format(digits)}
	switch {
	case b.Scaling.Spread == nil && b.Scaling.Mode == feature.AsWritten:
	case b.Scaling.Spread == nil || digits > 0:
		parts = append(parts, "standardize=yes")
	default:
		parts = append(parts, "center="+feature.FormatList(b.Scaling.Center, digits), "spread="+feature.FormatList(b.Scaling.Spread, digits))
	}
	if b.ARD {
		parts = append(parts, "scale=ard")
	}
	return parts
}

// basis binds a basis leaf. Its scale has an entry in Term.Slots for each group.
func (c *compiler) basis(t *Term, label string) error {
	b, values := t.source.Basis, t.source.Values[scale.name]
	if b == nil {
		return errors.New("say which basis, as in basis(polynomial(degree=3))")
	}
	if err := weightScale.check(values); err != nil {
		return err
	}
	scaling := b.Scaling
	if scaling.Mode == feature.AsWritten && !slices.ContainsFunc(values, param.Value.Given) {
		scaling.Mode = feature.Standard
	}
	var err error
	if t.features, err = feature.Bind(b.Spec, scaling, c.frame); err != nil {
		return err
	}
	t.Columns = t.features.Columns
	var names []string
	for _, f := range t.features.Features {
		if f.Kind != feature.Level {
			names = append(names, f.Source)
		}
	}
	switch {
	case len(values) > 1 && len(values) != len(names):
		return fmt.Errorf("scale has %d values for %d weights (%v); give one for each, or one for all", len(values), len(names), names)
	case len(values) == 0 && b.ARD:
		values = make([]param.Value, len(names))
	case len(values) == 0:
		values = make([]param.Value, 1)
	}
	for i, v := range values {
		slot := param.Magnitude(param.Amplitude, 1, 1, 1).With(v) // until startScales
		if slot.Name = label + "." + scale.name; len(values) > 1 {
			slot.Name += "[" + names[i] + "]"
		}
		t.Slots[scale.name] = append(t.Slots[scale.name], slices.Repeat([]int{len(c.Slots)}, len(names)/len(values))...)
		c.Slots = append(c.Slots, slot)
	}
	return nil
}

// startBasis sizes the weights by the median row, since high powers are huge on
// a few. Weights that nearly cancel may be far larger than the function, hence
// the wide bounds; and the weak prior must not keep an irrelevant one alive.
func (s scaler) startBasis(t *Term, amplitude float64) {
	variances, features := make([]float64, s.sample.Len()), frame.NewPoints(s.sample.Len(), len(t.features.Features))
	t.features.Fill(features, s.sample)
	for _, values := range features {
		simd.MulAdd(variances, values, values)
	}
	slices.Sort(variances)
	typical, sigma := amplitude, 3.0
	if median := variances[len(variances)/2]; median > 1e-200 && !math.IsInf(median, 0) {
		typical /= math.Sqrt(median)
	}
	slots, written := t.scaleSlots(), t.source.Values[scale.name]
	if len(slots) > 1 {
		sigma = 10
	}
	for i, slot := range slots {
		fresh := param.Magnitude(param.Amplitude, typical, sigma, 1e8)
		fresh.Name, fresh.Upper = s.Slots[slot].Name, 1e6*max(typical, amplitude)
		if i < len(written) {
			fresh = fresh.With(written[i])
		}
		s.Slots[slot] = fresh
	}
}

// Basis returns the functions of a basis leaf.
func (t *Term) Basis() *feature.Set { return t.features }

// basisTree is the leaf with everything that came from the data written out.
func (f *Function) basisTree(t *Term) Tree {
	tree := BasisLeaf(Basis{Spec: t.features.Spec, Scaling: t.features.Scaling})
	if t.implied[scale.name] {
		return tree
	}
	var values []param.Value
	for i, slot := range t.scaleSlots() {
		values = append(values, param.Value{Kind: param.Start, Number: f.Theta[slot]})
		if original := t.source.Values[scale.name]; i < len(original) && original[i].Kind == param.Fixed {
			values[i].Kind = param.Fixed
		}
	}
	return tree.Set(scale.name, values...)
}

// expansion is a basis in function space. It carries its own variances.
type expansion struct {
	set       *feature.Set
	slots     []int // by feature
	variances []float64
	oneScale  bool
}

func basisShape(f *Function, t *Term) shape {
	e := &expansion{set: t.features}
	for _, described := range e.set.Features {
		slot := t.Slots[scale.name][described.Group]
		e.slots, e.variances = append(e.slots, slot), append(e.variances, f.Theta[slot]*f.Theta[slot])
	}
	e.oneScale = len(e.slots) > 0 && slices.Min(e.slots) == slices.Max(e.slots)
	return e
}

// forward keeps the features of the tile's rows, and then those of its columns.
func (e *expansion) forward(t *tile, k *kept) []float64 {
	p := len(e.slots)
	var features []float64
	for _, side := range []frame.Points{t.a.Slice(t.row, t.row+t.rows), t.b.Slice(t.column, t.column+t.cols)} {
		features = t.vector(p * side.Len())
		k.more = slices.AppendSeq(k.more, slices.Chunk(features, side.Len()))
		e.set.Fill(k.more[len(k.more)-p:], side)
	}
	value, left := t.buffer(), t.vector(p)
	clear(value)
	for i := range t.rows {
		for j, variance := range e.variances {
			left[j] = variance * k.more[j][i]
		}
		simd.AddRows(t.line(value, i), features, left)
	}
	return value
}

func (e *expansion) backward(t *tile, k *kept, w []float64, factor float64, grad []float64) {
	if e.oneScale {
		grad[e.slots[0]] += 2 * factor * simd.Dot(w, k.value)
		return
	}
	for j, variance := range e.variances {
		var sum float64
		for i, left := range k.more[j] {
			sum += left * simd.Dot(t.line(w, i), k.more[len(e.slots)+j])
		}
		grad[e.slots[j]] += 2 * factor * variance * sum
	}
}
