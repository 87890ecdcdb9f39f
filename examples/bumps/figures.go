package main

import (
	"context"
	"fmt"
	"io"

	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/examples/internal/toy"
	"github.com/ockham-gp/ockham/figure"
)

func figures(ctx context.Context, page *gallery.Page) error {
	fits, err := run(ctx, io.Discard)
	if err != nil {
		return err
	}
	var bands, draws []*figure.Figure
	for _, f := range fits {
		view := toy.Sine.View(fmt.Sprint("N = ", f.posterior.Summary().Rows), -3, 3)
		bands = append(bands, page.Model(f.posterior, view))
		view.Kind, view.Series = figure.Draws, nil
		draws = append(draws, page.Model(f.posterior, view))
	}
	page.Save("bumps", page.Grid("Nine Gaussian basis functions learn a sine", 2, bands...))
	page.Save("bumps-draws", page.Grid("Draws from the same posteriors", 2, draws...))
	return nil
}
