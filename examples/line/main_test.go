package main

import (
	"io"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestThePosteriorClosesInOnTheLine(t *testing.T) {
	beliefs, err := run(t.Context(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	for i, b := range beliefs {
		if distance, err := b.weights.Mahalanobis([]float64{-0.3, 0.5}); err != nil || distance > 3 {
			t.Errorf("after %d points the truth is %g standard deviations away (%v)", b.points, distance, err)
		}
		if i > 0 && mat.Det(b.weights.Covariance()) >= mat.Det(beliefs[i-1].weights.Covariance()) {
			t.Errorf("%d points leave as much doubt as fewer", b.points)
		}
	}
	if sd := beliefs[3].weights.SD(); max(sd[0], sd[1]) > 0.1 {
		t.Errorf("20 points leave errors of %v", sd)
	}
}
