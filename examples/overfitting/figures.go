package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/examples/internal/toy"
	"github.com/ockham-gp/ockham/figure"
)

func figures(ctx context.Context, page *gallery.Page) error {
	r, err := run(ctx, io.Discard)
	if err != nil {
		return err
	}
	curves := func(title string, fits map[int]fit, settings ...int) (all []*figure.Figure) {
		for _, setting := range settings {
			all = append(all, page.Model(fits[setting].posterior, toy.Sine.View(fmt.Sprint(title, setting), -2, 2)))
		}
		return all
	}
	page.Save("overfitting", page.Grid("Least squares on ten points", 2, curves("Degree ", r.byDegree, 0, 1, 3, 9)...))
	page.Save("overfitting-cures", page.Grid("Two cures for degree 9: more rows, or a ridge penalty", 2,
		append(curves("N = ", r.byRows, 15, 100), curves("ln λ = ", r.byLogLambda, -15, 0)...)...))
	for degree := range 10 {
		if r.byDegree[degree], err = polynomial(ctx, degree, 10, basis.Flat()); err != nil {
			return err
		}
	}
	page.Save("overfitting-errors", page.Grid("Training error always falls with freedom, and test error does not", 2,
		page.Keep(errorsBy("degree", "Least squares", r.byDegree)), page.Keep(errorsBy("ln λ", "Ridge at degree 9", r.byLogLambda))))
	path, err := ockham.RegularizationPath(ctx, ockham.Model{Basis: basis.Polynomial(9), Prior: basis.Lasso(basis.Penalty{})}, toy.Sine.Even(15, 1), nil, ockham.Options{})
	if err == nil {
		page.Save("overfitting-path", page.Keep(figure.Path(path, figure.Options{Title: "The lasso's path, at degree 9 on 15 points"})))
	}
	return err
}

func errorsBy(setting, title string, fits map[int]fit) (*figure.Figure, error) {
	var x, training, test []float64
	for _, value := range slices.Sorted(maps.Keys(fits)) {
		x, training, test = append(x, float64(value)), append(training, fits[value].training), append(test, fits[value].test)
	}
	return figure.Plot(setting, "root mean square error", figure.Options{Title: title, Series: []figure.Series{
		{Name: "training error", X: x, Y: training}, {Name: "test error", X: x, Y: test},
	}})
}
