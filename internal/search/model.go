package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// role is what a part is for.
type role int

const (
	surface role = iota // on which all the inputs interact
	single              // input
	season
)

// part is one summand of a model, for a target of unit spread.
type part struct {
	role  role
	label string // for people
	name  string // equal for parts that differ only in their values
	// tree holds the priors. Its first leaf carries the scale.
	tree cov.Tree
	// values start the leading slots of tree, and the priors' medians the rest.
	values []float64
	// surcharge, in nats, is for having picked a period out of many.
	surcharge float64
}

// from returns the part started at the first count of another's values.
func (p part) from(other part, count int) part {
	p.values = other.values[:min(count, len(other.values))]
	return p
}

// model is a level, a sum of parts and noise. The fields below noise are set by
// fitting.
type model struct {
	parts []part
	scale int     // which of the searcher's targets it models
	noise float64 // 0 until fitted

	kernel          *cov.Kernel
	theta           []float64
	evidence, score float64
	converged       bool
	expanded        bool // its neighbours have been tried
}

// with returns an unfitted relative of the model.
func (m *model) with(parts []part, scale int) *model {
	parts = slices.Clone(parts)
	slices.SortStableFunc(parts, func(a, b part) int { return int(a.role - b.role) })
	return &model{parts: parts, scale: scale, noise: m.noise}
}

// magnified returns the kernel's θ for a function so many times as large.
func (m *model) magnified(factor float64) []float64 {
	theta := slices.Clone(m.theta)
	for _, summand := range m.kernel.Summands() {
		theta[summand.Leaves()[0].Slots["scale"][0]] *= factor
	}
	return theta
}

// key is equal for models that differ only in their values.
func (m *model) key() string { return fmt.Sprint(m.scale, names(m.parts)) }

// outlook is equal for models that agree on what happens far from the data: they
// have the same surface and seasons, and both or neither have parts for single inputs.
func (m *model) outlook() string {
	return fmt.Sprint(m.scale, names(m.having(surface)), m.seasons(), len(m.having(single)) > 0)
}

func (m *model) seasons() string { return names(m.having(season)) }

func names(parts []part) string {
	var all []string
	for _, p := range parts {
		all = append(all, p.name)
	}
	slices.Sort(all)
	return fmt.Sprintf("%q", all)
}

// outline lists the parts for people.
func (m *model) outline() string {
	var labels []string
	for _, p := range m.parts {
		labels = append(labels, p.label)
	}
	return cmp.Or(strings.Join(labels, " + "), "noise")
}

// find returns the place of the named part, or −1.
func (m *model) find(name string) int {
	return slices.IndexFunc(m.parts, func(p part) bool { return p.name == name })
}

// having returns the parts with the given role.
func (m *model) having(r role) []part {
	return slices.DeleteFunc(slices.Clone(m.parts), func(p part) bool { return p.role != r })
}

// plus returns the parts with more.
func (m *model) plus(more ...part) []part { return slices.Concat(m.parts, more) }

// replacing returns the parts with others, or none, in place of the i'th.
func (m *model) replacing(i int, others ...part) []part {
	return slices.Concat(m.parts[:i], others, m.parts[i+1:])
}

// near is a log-normal prior: about the median, give or take a factor of e^sigma.
func near(median, sigma float64) param.Value {
	return param.Value{Kind: param.Believe, Prior: param.Prior{Family: param.LogNormal, A: median, B: sigma}}
}
