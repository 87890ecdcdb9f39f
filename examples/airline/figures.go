package main

import (
	"context"

	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/figure"
)

func figures(ctx context.Context, page *gallery.Page) error {
	recipe, search, err := fit(ctx)
	if err != nil {
		return err
	}
	page.Save("airline", page.Model(search, figure.Options{Title: "Airline passengers: a forecast from the first 122 months", Horizon: 22}))
	page.Save("airline-components", page.Model(search, figure.Options{Kind: figure.Components, Horizon: 22}))
	page.Save("airline-recipe", page.Grid("The classic recipe beside the search", 1,
		page.Model(recipe, figure.Options{Title: "Linear × periodic, around a moving average", Horizon: 22}),
		page.Model(search, figure.Options{Title: "The search", Horizon: 22})))
	return nil
}
