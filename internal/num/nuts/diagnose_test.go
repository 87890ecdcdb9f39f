package nuts

import (
	"math"
	"math/rand/v2"
	"testing"
)

// autoregressive returns four stationary AR(1) chains, each value passed through distort.
func autoregressive(length int, rho float64, distort func(chain, step int, x float64) float64) []Chain {
	rng := rand.New(rand.NewPCG(1, 2))
	chains := make([]Chain, 4)
	for k := range chains {
		x := rng.NormFloat64()
		for step := range length {
			x = rho*x + math.Sqrt(1-rho*rho)*rng.NormFloat64()
			chains[k].Draws = append(chains[k].Draws, []float64{distort(k, step, x)})
		}
	}
	return chains
}

// The effective size of an AR(1) chain is N(1−ρ)/(1+ρ), and ranks ignore a heavy tail.
func TestEffectiveSizeMatchesClosedForm(t *testing.T) {
	for _, rho := range []float64{-0.3, 0, 0.5, 0.9} {
		rhat, ess := Diagnose(autoregressive(10001, rho, func(_, _ int, x float64) float64 { return math.Exp(9 * x) }))
		if want := 40000 * (1 - rho) / (1 + rho); math.Abs(ess[0]/want-1) > 0.1 || math.Abs(rhat[0]-1) > 0.01 {
			t.Errorf("ρ = %g: effective size %.0f, want %.0f; R̂ %g", rho, ess[0], want, rhat[0])
		}
	}
}

func TestRHatSeesEachFailureToMix(t *testing.T) {
	for name, distort := range map[string]func(chain, step int, x float64) float64{
		"location":  func(chain, _ int, x float64) float64 { return x + float64(chain) },
		"spread":    func(chain, _ int, x float64) float64 { return x * math.Pow(3, float64(chain)) },
		"drift":     func(_, step int, x float64) float64 { return x + float64(step)/150 },
		"one stuck": func(chain, _ int, x float64) float64 { return x * float64(min(chain, 1)) },
		"all stuck": func(chain, _ int, _ float64) float64 { return float64(chain) },
	} {
		if rhat, ess := Diagnose(autoregressive(500, 0, distort)); !(rhat[0] > 1.1 && rhat[0] <= worstRHat && ess[0] >= 1 && isFinite(ess[0])) {
			t.Errorf("%s: R̂ %g, effective size %g", name, rhat[0], ess[0])
		}
	}
}

func TestShortChains(t *testing.T) {
	if rhat, _ := Diagnose(nil); rhat != nil {
		t.Errorf("no chains: R̂ %g", rhat)
	}
	for length := range 8 {
		chains := autoregressive(9, 0, func(_, _ int, x float64) float64 { return x })
		chains[2].Draws = chains[2].Draws[:length]
		if rhat, ess := Diagnose(chains); len(rhat) != min(length, 1) || length > 0 && !isFinite(rhat[0]+ess[0]) {
			t.Errorf("length %d: R̂ %g, effective size %g", length, rhat, ess)
		}
	}
}
