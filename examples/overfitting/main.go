// Overfitting fits polynomials to ten noisy points of a sine, and shows the two
// cures for a curve that chases the noise: more rows, and a penalty. It follows
// section 1.1 of Bishop's Pattern Recognition and Machine Learning.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/examples/internal/toy"
)

func main() { gallery.Main(gallery.Printing(run), figures) }

// fit is one polynomial with its root mean square errors.
type fit struct {
	posterior      *ockham.Posterior
	training, test float64
}

// results are the fits by degree, by rows at degree 9, and by ln λ at degree 9.
type results struct{ byDegree, byRows, byLogLambda map[int]fit }

func run(ctx context.Context, out io.Writer) (results, error) {
	r := results{map[int]fit{}, map[int]fit{}, map[int]fit{}}
	for _, experiment := range []struct {
		title    string
		settings []int
		fits     map[int]fit
		fit      func(setting int) (fit, error)
	}{
		{"Least squares on 10 rows, by degree", []int{0, 1, 3, 9}, r.byDegree, func(degree int) (fit, error) {
			return polynomial(ctx, degree, 10, basis.Flat())
		}},
		{"Least squares at degree 9, by rows", []int{15, 100}, r.byRows, func(rows int) (fit, error) {
			return polynomial(ctx, 9, rows, basis.Flat())
		}},
		{"Ridge at degree 9 on 10 rows, by ln λ", []int{-35, -30, -25, -20, -15, -10, -5, 0}, r.byLogLambda, func(logLambda int) (fit, error) {
			return polynomial(ctx, 9, 10, basis.Ridge(basis.Penalty{Lambda: new(math.Exp(float64(logLambda)))}))
		}},
	} {
		fmt.Fprintf(out, "%s\n%6s %13s %9s %15s\n", experiment.title, "", "training RMS", "test RMS", "largest weight")
		for _, setting := range experiment.settings {
			f, err := experiment.fit(setting)
			if err != nil {
				return r, err
			}
			var largest float64
			for _, w := range f.posterior.Summary().Weights {
				largest = max(largest, math.Abs(w.Mean))
			}
			fmt.Fprintf(out, "%6d %13.3f %9.3f %15.2f\n", setting, f.training, f.test, largest)
			experiment.fits[setting] = f
		}
	}
	return r, nil
}

func polynomial(ctx context.Context, degree, rows int, prior basis.Prior) (fit, error) {
	data := toy.Sine.Even(rows, 1)
	p, err := ockham.Fit(ctx, ockham.Model{Basis: basis.Polynomial(degree), Prior: prior}, data, ockham.Options{})
	if err != nil {
		return fit{}, err
	}
	training, trainingErr := p.Score(ctx, data)
	test, err := p.Score(ctx, toy.Sine.Scattered(1000, 2))
	if err := errors.Join(trainingErr, err); err != nil {
		return fit{}, err
	}
	return fit{p, training.RMSE, test.RMSE}, nil
}
