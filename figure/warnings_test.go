package figure

import (
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
)

func TestLabelsThatAFormatCannotShowAreNamed(t *testing.T) {
	for label, legible := range map[string]bool{"温度": false, "نوع": false, "ความดัน": false, "उपज": false, "🌾": false, "גובה": false, "Größe λ Ж ±": true} {
		f := must(Plot(label, "y", Options{Title: "y by " + label}))
		got := strings.Join(f.Warnings(PNG), "")
		if (got == "") != legible || !legible && (!strings.Contains(got, `show "`+label+`",`) || !strings.Contains(got, "SVG")) {
			t.Errorf("%s has the warning %q", label, got)
		}
		if f.Warnings(SVG) != nil || !strings.Contains(texts(t, f), label) {
			t.Errorf("an SVG of %s has the warnings %q and the text %s", label, f.Warnings(SVG), texts(t, f))
		}
	}
}

func TestAnOptionHasAWarningJustIfItChangesNothing(t *testing.T) {
	data, test := waves(12, named("a")...), waves(5, named("a")...)
	test.X.(*mat.Dense).Set(0, 0, 9)
	options := map[string]Options{
		"From": {From: []float64{-1}}, "To": {To: []float64{50}}, "Bottom": {Top: 20}, "Horizon": {Horizon: 3},
		"Level": {Level: 0.5}, "Test": {Test: &test}, "Count": {Count: 2}, "Seed": {Seed: 2},
	}
	for i := range data.Y {
		data.X.(*mat.Dense).Set(i, 0, float64(i)/3)
	}
	for _, p := range []*ockham.Posterior{fit(t, given(ockham.TransformNone), data, 0), fit(t, ockham.Model{Basis: basis.Polynomial(2), Prior: basis.Lasso(basis.Penalty{})}, data, 0)} {
		for _, kind := range must(newScene(t.Context(), p, Options{})).suitableKinds() {
			if Kind(kind) == Evidence || Kind(kind) == Draws { // slow
				continue
			}
			plain := must(New(t.Context(), p, Options{Kind: Kind(kind)}))
			for name, o := range options {
				o.Kind = Kind(kind)
				f := must(New(t.Context(), p, o))
				warned := strings.HasPrefix(strings.Join(f.Warnings(SVG), ""), "Options."+name+" has no effect")
				if same := reflect.DeepEqual(f.chart, plain.chart); same != warned && (name != "Bottom" || same) {
					t.Errorf("%s leaves %s the same: %v; it has the warnings %q", name, kind, same, f.Warnings(SVG))
				}
			}
		}
	}
}
