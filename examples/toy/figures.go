package main

import (
	"context"

	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/figure"
)

func figures(ctx context.Context, page *gallery.Page) error {
	p, err := fit(ctx)
	if err == nil {
		page.Save("toy", page.Model(p, figure.Options{Title: "Fifteen points in two classes", From: []float64{-0.05, -0.05}, To: []float64{1.05, 1.05}}))
	}
	return err
}
