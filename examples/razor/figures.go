package main

import (
	"context"
	"fmt"
	"io"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/figure"
)

func figures(ctx context.Context, page *gallery.Page) error {
	averages, err := run(ctx, io.Discard)
	if err != nil {
		return err
	}
	var fits []*figure.Figure
	for _, points := range []int{5, 30} {
		for i, model := range models {
			p, err := ockham.Fit(ctx, model, source.Scattered(points, 1), ockham.Options{})
			if err != nil {
				return err
			}
			title := fmt.Sprintf("N = %d, degree %d: %.0f%%", points, i+1, 100*averages[points].Summary().Candidates[i].Probability)
			fits = append(fits, page.Model(p, source.View(title, -2.5, 5.5)))
		}
	}
	page.Save("razor", page.Grid("Ockham's razor: each polynomial with its posterior probability", len(models), fits...))
	return nil
}
