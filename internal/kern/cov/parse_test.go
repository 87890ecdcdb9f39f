package cov

import (
	"slices"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

func TestPrintsAsWritten(t *testing.T) {
	texts := []string{"rbf(length=[auto, fixed(2y), lognormal(1, 0.5)]) * (white + rq(length=shared, alpha=loguniform(1, 9)))"}
	for text := range closedForms {
		texts = append(texts, text)
	}
	for _, text := range texts {
		if tree, err := Parse(text, known); err != nil || tree.String() != text {
			t.Errorf("%s prints as %s (%v)", text, tree, err)
		}
	}
}

func TestAFittedKernelParsesBackToTheSameDigits(t *testing.T) {
	x := points(30, 1)
	for _, text := range []string{
		"matern52", "rbf(length=shared) * periodic(period=fixed(7d), on=t) + linear", "polynomial * (rq + after(on=a)) + own.cauchy",
	} {
		f := compile(t, text, x)
		printed := f.Tree().String()
		again := compile(t, printed, points(5, 2))
		before, after := linalg.New(30, 30), linalg.New(30, 30)
		f.Gram(t.Context(), before, x)
		again.Gram(t.Context(), after, x)
		if again.Tree().String() != printed || !slices.Equal(before.Data, after.Data) {
			t.Errorf("%s came back as %s, or with other values", printed, again.Tree())
		}
	}
}

func TestRoundedPrintingUsesReadableUnits(t *testing.T) {
	f := compile(t, "periodic(period=168h, length=1.23456, scale=12345.6, on=t)", points(5, 1))
	if got, want := f.Tree().Format(3), "periodic(period=7d, length=1.23, scale=12300, on=[t])"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadKernelsNameThePlaceAndTheCure(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "empty",
		"rbf + matern25":                `at character 7, "matern25": unknown kernel "matern25"; did you mean "matern52"?`,
		"rbf(lengh=2)":                  `did you mean "length"?`,
		"rbf(length=2":                  "add )",
		"rbf(2)":                        "as in length=",
		"rbf(length=-1)":                "must be positive",
		"rbf(length=0)":                 "greater than zero",
		"rbf(length=1e999)":             "too large",
		"rbf(length=1, length=2)":       "twice",
		"rbf(length=[1, 2])":            "2 values for 3 columns",
		"rbf(length=2parsec)":           "unknown unit",
		"rbf(length=2d, on=a)":          "holds no dates",
		"rbf(scale=[1, 2])":             "one value",
		"rbf(on=[b])":                   `no input "b"`,
		"rbf(on=[a, 1])":                "twice",
		"rbf(length=lognormal(1))":      "needs its sigma",
		"rbf(length=loguniform(2, 1))":  "low < high",
		"rbf rbf":                       "expected +, * or the end",
		"2 * rbf":                       "expected the kernel's name",
		"polynomial(degree=1.5)":        "whole number",
		`periodic(on="the kind")`:       "not categories",
		"after":                         "one column",
		strings.Repeat("(", 99) + "rbf": "nest more than",
	} {
		tree, err := Parse(text, known)
		if err == nil {
			_, err = Compile(tree, frame.New(points(5, 1), columns), 1)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want an error with %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range closedForms {
		f.Add(text)
	}
	x := points(4, 1)
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := Parse(text, known)
		if err != nil {
			return
		}
		again, err := Parse(tree.String(), known)
		if err != nil || again.String() != tree.String() {
			t.Fatalf("%q prints as %q, which parses as %q (%v)", text, tree, again, err)
		}
		if k, err := Compile(tree, frame.New(x, columns), 1); err == nil {
			k.Start().Gram(t.Context(), linalg.New(4, 4), x)
		}
	})
}
