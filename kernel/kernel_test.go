package kernel_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/kernel"
)

func Example() {
	trend := kernel.RBF(kernel.Radial{Length: kernel.Start(67)})
	season := kernel.Product(kernel.Matern52(kernel.Radial{}), kernel.Periodic(kernel.Cycle{Period: kernel.Fixed(1)}))
	fmt.Println(kernel.Sum(trend, season))
	// Output: rbf(length=67) + matern52 * periodic(period=fixed(1))
}

func ExampleParse() {
	_, err := kernel.Parse("rbf(lngth=2)")
	fmt.Println(err)
	// Output: at character 5, "lngth=2)": rbf has no argument "lngth"; did you mean "length"? (choices: length, scale, on)
}

func TestGoAndTextAgree(t *testing.T) {
	two, on := kernel.Start(2), []string{"a", "b c"}
	own := kernel.Definition{Name: "law", Parameters: []string{"p", "q"}, Func: func(_, _, _ []float64) float64 { return 1 }}
	for want, built := range map[string]kernel.Kernel{
		`matern12(length=[1, 2], scale=2, on=[a, "b c"])`: kernel.Matern12(kernel.Radial{Length: kernel.Start(1, 2), Scale: two, On: on}),
		"matern32(length=[auto, fixed(3)])":               kernel.Matern32(kernel.Radial{Length: kernel.Each(kernel.Param{}, kernel.Fixed(3))}),
		"rq(length=shared, alpha=lognormal(1, 0.5))":      kernel.RQ(kernel.LogNormal(1, 0.5), kernel.Radial{Length: kernel.Shared()}),
		"linear(offset=2, center=normal(-1, 3))":          kernel.Linear(kernel.Line{Offset: two, Center: kernel.Normal(-1, 3)}),
		"polynomial(degree=3, scale=loguniform(1, 9))":    kernel.Polynomial(kernel.Power{Degree: 3, Scale: kernel.LogUniform(1, 9)}),
		"(constant(scale=2) + white) * after(at=2)":       kernel.Product(kernel.Sum(kernel.Constant(two), kernel.White(kernel.Param{})), kernel.After(kernel.Change{At: two})),
		"before(width=2)":                               kernel.Before(kernel.Change{Width: two}),
		"damped(length=fixed(90), damping=2)":           kernel.Damped(kernel.Trend{Length: kernel.Fixed(90), Damping: two}),
		"loadings(weights=[1, -3], scale=2, on=[site])": kernel.Loadings(kernel.Levels{Weights: kernel.Start(1, -3), Scale: two, On: []string{"site"}}),
		"own.law(p=2)":                                  kernel.Custom(own, kernel.Own{Parameters: []kernel.Param{two}}),
		"auto":                                          kernel.Auto(),
	} {
		parsed, err := kernel.Parse(want, own)
		if err != nil || built.String() != want || parsed.String() != want {
			t.Errorf("want %s; built %s; parsed %s (%v)", want, built, parsed, err)
		}
	}
}

func TestAParamSurvivesText(t *testing.T) {
	for _, p := range []kernel.Param{{}, kernel.Shared(), kernel.Fixed(0.1), kernel.Each(kernel.Param{}, kernel.LogNormal(1, 2))} {
		read := kernel.Start(9)
		if text, err := p.MarshalText(); err != nil || read.UnmarshalText(text) != nil || !reflect.DeepEqual(read, p) {
			t.Errorf("%s was read as %s (%v)", p, read, err)
		}
		if read.UnmarshalText([]byte("[1, fixed(")) == nil || !reflect.DeepEqual(read, p) {
			t.Errorf("bad text turned %s into %s", p, read)
		}
	}
}

func TestADateGetsItsCure(t *testing.T) {
	for _, date := range []string{"2024-02-01", "2024-02", "2024-02-01T10:00", "1/2/2024", "01.02.2024", "2024-Q1", `"2024-02-01"`, "fixed('2024-02')", "normal(2024-02-01, 7d)"} {
		if _, err := kernel.Parse("after(at=" + date + ")"); err == nil || !strings.Contains(err.Error(), "since the earliest training date") {
			t.Errorf("%s gave %v", date, err)
		}
	}
	if _, err := kernel.Parse(`after(at=2024.25, width=1e-3, on="2024-02")`); err != nil {
		t.Error(err)
	}
}
