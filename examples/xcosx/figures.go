package main

import (
	"context"

	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/examples/internal/toy"
)

func figures(ctx context.Context, page *gallery.Page) error {
	p, err := fit(ctx)
	if err == nil {
		view := toy.Source{Curve: truth, From: 0, To: 12}.View("x cos x from twelve exact values", 0, 0)
		page.Save("xcosx", page.Model(p, view))
	}
	return err
}
