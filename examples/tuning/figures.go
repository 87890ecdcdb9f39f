package main

import (
	"context"
	"io"

	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/figure"
)

func figures(ctx context.Context, page *gallery.Page) error {
	advice, err := run(ctx, io.Discard)
	if err != nil {
		return err
	}
	picture, err := figure.Advice(ctx, advice, figure.Options{})
	if err == nil {
		page.Save("tuning", picture)
	}
	return err
}
