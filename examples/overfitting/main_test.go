package main

import (
	"io"
	"testing"

	"github.com/ockham-gp/ockham/examples/internal/toy"
)

func TestDegreeNineOverfitsUntilCured(t *testing.T) {
	r, err := run(t.Context(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	d, ridge := r.byDegree, r.byLogLambda
	for claim, holds := range map[string]bool{
		"training error falls with the degree": d[0].training > d[1].training && d[1].training > d[3].training && d[9].training < 1e-9,
		"degree 3 tests best":                  d[3].test < min(d[0].test, d[1].test, d[9].test),
		"100 rows come near the noise":         r.byRows[100].test < min(r.byRows[15].test, d[9].test, 1.2*toy.Sine.Noise),
		"a moderate penalty tests best":        ridge[-10].test < min(ridge[-35].test, ridge[0].test),
	} {
		if !holds {
			t.Errorf("not so: %s", claim)
		}
	}
}
