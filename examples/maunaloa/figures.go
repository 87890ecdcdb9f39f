package main

import (
	"context"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/figure"
)

func figures(ctx context.Context, page *gallery.Page) error {
	p, err := fit(ctx, ockham.Options{})
	if err != nil {
		return err
	}
	page.Save("maunaloa", page.Model(p, figure.Options{Title: "CO₂ at Mauna Loa, and the next twenty years", Horizon: 20 * 12}))
	page.Save("maunaloa-components", page.Model(p, figure.Options{Kind: figure.Components}))
	return nil
}
