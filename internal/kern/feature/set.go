package feature

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Set is a basis bound to a model's inputs. It is never changed once built.
type Set struct {
	Spec     Spec    // with nothing left to the data
	Scaling  Scaling // likewise
	Features []Feature
	Columns  []int // the inputs that it reads

	steps []step
	// expansions has, for each feature, its shares of the features as written.
	expansions [][]Share
}

// step fills in some features. It may read those before them.
type step func(dst, x frame.Points)

// Feature describes one function of a Set.
type Feature struct {
	Name string
	Kind Kind
	// Source is the name of a level's category, and otherwise Name.
	Source string
	// Group numbers the features from 0, giving one number to all the levels
	// of a category, so that a level never seen can share their prior.
	Group int
	// Cell has the two levels, counted from 1, of an indicator of a pair of categories.
	Cell [2]int
}

// Kind tells what sort of function a Feature is.
type Kind int

// The kinds of feature. A name identifies the function for all but Other.
const (
	Other  Kind = iota
	One         // the constant
	Power       // a product of powers of inputs
	Level       // the indicator of a category's level, alone or times another input
	Unseen      // the indicator of any level that training never saw
)

// OneName is the name of the constant.
const OneName = "1"

// Share is a multiple of one feature.
type Share struct {
	Index  int
	Amount float64
}

// Expansion writes feature j as a sum of the features that the same basis has
// without its Scaling.
func (s *Set) Expansion(j int) []Share { return s.expansions[j] }

// Fill writes the features of the points x, a column of dst for each.
func (s *Set) Fill(dst, x frame.Points) {
	for _, fill := range s.steps {
		fill(dst, x)
	}
}

// builder is a Set under construction.
type builder struct {
	*Set
	frame    frame.Frame
	given    Scaling
	constant bool
	groups   int
	levelled map[string]int // by key, the first Level of each category and pair
	powers   map[string]int // each product of powers, by key
	factors  map[int][]int  // and the columns that it multiplies, by feature
	names    map[string]int
}

var errTooLarge = fmt.Errorf("it has more than %d functions; lower its size, or pick columns with on=[…]", MaxFeatures)

// Bind takes from the training inputs whatever the basis and its scaling leave
// out. The Set's own Spec and Scaling give the same digits on any other rows.
func Bind(spec Spec, scaling Scaling, f frame.Frame) (*Set, error) {
	b := builder{
		Set: &Set{}, frame: f, given: scaling, constant: spec.HasConstant(),
		levelled: map[string]int{}, powers: map[string]int{}, factors: map[int][]int{}, names: map[string]int{},
	}
	if b.constant {
		b.powers[key()] = b.add(OneName, One)
		b.steps = append(b.steps, func(dst, _ frame.Points) { simd.Fill(dst[0], 1) })
	}
	for _, t := range spec.Terms {
		err := b.term(&t)
		if err == nil && len(b.Features) > MaxFeatures {
			err = errTooLarge
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		b.Spec.Terms = append(b.Spec.Terms, t)
	}
	if len(b.Features) == 0 {
		return nil, errors.New("it has no functions; give it a term such as linear")
	}
	slices.Sort(b.Columns)
	b.Columns = slices.Compact(b.Columns)
	return b.Set, scaling.check(len(b.Scaling.Spread))
}

// add appends a feature that is as written, and returns its index.
func (b *builder) add(name string, kind Kind) int {
	if b.names[name]++; b.names[name] > 1 {
		name += "_" + strconv.Itoa(b.names[name])
	}
	j := len(b.Features)
	b.Features = append(b.Features, Feature{Name: name, Kind: kind, Source: name, Group: b.groups})
	b.expansions = append(b.expansions, []Share{{j, 1}})
	if kind != Level { // a category's group ends with its Unseen
		b.groups++
	}
	return j
}

// term adds a term's features, and completes the term.
func (b *builder) term(t *Term) error {
	if t.Name == Days {
		return b.days(t)
	}
	if err := t.check(); err != nil || t.Name == Constant {
		return err
	}
	columns, err := b.frame.Find(t.On)
	if err != nil {
		return err
	}
	b.Columns = append(b.Columns, columns...)
	switch {
	case t.Custom != nil:
		return b.custom(t.Custom, columns)
	case t.Name == Linear:
		return b.polynomial(columns, 1)
	case t.Name == Polynomial:
		return b.polynomial(columns, t.Size)
	case t.Name == Interactions:
		return b.interactions(columns)
	}
	numeric := b.numeric(columns)
	if err := b.checkLists(t, numeric); err != nil {
		return err
	}
	switch t.Name {
	case Gaussian:
		b.gaussian(t, numeric)
	case Fourier:
		b.fourier(t, numeric)
	case Wavelet:
		err = b.wavelet(t, numeric)
	}
	for _, d := range columns {
		b.indicators(d)
	}
	return err
}

func (b *builder) numeric(columns []int) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(d int) bool { return b.frame.Columns[d].IsCategory() })
}

func (b *builder) checkLists(t *Term, numeric []int) error {
	if len(numeric) == 0 {
		return errors.New("it needs numbers or dates, not only categories; use linear for those")
	}
	names := frame.Pick(b.frame.Names(), numeric)
	for _, name := range t.family().lists {
		if n := len(*t.list(name)); n > 1 && n != len(numeric) {
			return fmt.Errorf("%s has %d values for %d columns (%v); give one for each, or pick columns with on=[…]", name, n, len(numeric), names)
		}
	}
	for _, center := range t.Centers {
		if len(center) != len(numeric) {
			return fmt.Errorf("a center has %d coordinates for %d columns (%v); give one for each, or pick columns with on=[…]", len(center), len(numeric), names)
		}
	}
	if t.Timed && !slices.ContainsFunc(numeric, func(d int) bool { return b.frame.Columns[d].Calendar != nil }) {
		return errors.New("it has a unit of time but its column holds no dates; use the column's own units")
	}
	return nil
}

// byColumn returns a value for each column: the one written, or else the usual.
func byColumn(written []float64, columns []int, usual func(d int) float64) []float64 {
	values := make([]float64, len(columns))
	for i, d := range columns {
		if len(written) > 0 {
			values[i] = written[min(i, len(written)-1)]
		} else {
			values[i] = usual(d)
		}
	}
	return values
}

// span is the range of a column, or its spread if it has one value only.
func (b *builder) span(d int) float64 {
	c := b.frame.Columns[d]
	if c.Max > c.Min {
		return c.Max - c.Min
	}
	return c.Spread
}
