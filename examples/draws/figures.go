package main

import (
	"context"
	"errors"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/figure"
)

func figures(ctx context.Context, page *gallery.Page) error {
	curve, curveErr := ockham.Fit(ctx, model, line, ockham.Options{})
	surface, err := ockham.Fit(ctx, model, plane, ockham.Options{})
	if err := errors.Join(curveErr, err); err != nil {
		return err
	}
	view := figure.Options{Kind: figure.Draws, From: []float64{-5}, To: []float64{5}, Bottom: -3, Top: 3, Count: 4, Seed: 1}
	page.Save("draws", page.Grid("An RBF kernel, before and after five exact observations", 2,
		page.Keep(figure.Prior(ctx, model.Kernel, view)), page.Model(curve, view)))
	view = figure.Options{Kind: figure.Draws, From: []float64{-3, -3}, To: []float64{3, 3}, Seed: 1}
	page.Save("draws-2d", page.Grid("Three draws from the prior, above three from the posterior", 3,
		page.Keep(figure.Prior(ctx, model.Kernel, view)), page.Model(surface, view)))
	view.Kind = figure.Map
	page.Save("draws-map", page.Model(surface, view))
	return nil
}
