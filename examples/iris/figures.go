package main

import (
	"context"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/examples/data"
	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/table"
)

func figures(ctx context.Context, page *gallery.Page) error {
	var maps []*figure.Figure
	for _, part := range []string{"sepal", "petal"} {
		flowers, err := data.Load(ctx, "iris.csv", table.Selection{Inputs: []string{part + "_length", part + "_width"}})
		if err != nil {
			return err
		}
		p, err := ockham.Fit(ctx, ockham.Model{}, flowers, ockham.Options{Holdout: 1.0 / 3})
		if err != nil {
			return err
		}
		maps = append(maps, page.Model(p, figure.Options{Title: "By their " + part + "s"}))
	}
	page.Save("iris", page.Grid("Three species of iris, shaded deeper where the classifier is surer", 2, maps...))
	return nil
}
