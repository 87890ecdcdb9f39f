package obs

import (
	"math"
	"testing"
)

func TestMillsAgreesWithTheErrorFunction(t *testing.T) {
	for x := 0.0; x < 30; x += 1.0 / 64 {
		want := normalCDF(-x) / math.Exp(logNormalDensity(x)) // whose own error grows as x²
		if got := mills(x); math.Abs(got/want-1) > 1e-15*(2+x*x) {
			t.Errorf("at %g: %g, want %g", x, got, want)
		}
	}
}
