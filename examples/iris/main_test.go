package main

import (
	"math"
	"testing"
)

func TestErrorsAreNearThePublishedOnes(t *testing.T) {
	results, err := compare(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	published := map[string]float64{"sepal": 0.205, "petal": 0.04}
	for i, r := range results {
		// Two standard errors of a mean of 20 splits of 50 flowers.
		p := published[r.part]
		if math.Abs(r.errorRate-p) > 2*math.Sqrt(p*(1-p)/(50*splits)) {
			t.Errorf("%+v, want an error rate near %g", r, p)
		}
		if r.classifier == "default" && r.logLoss >= results[i-1].logLoss {
			t.Errorf("%+v is no better calibrated than %+v", r, results[i-1])
		}
	}
}
