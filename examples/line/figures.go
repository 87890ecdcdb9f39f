package main

import (
	"context"
	"fmt"
	"io"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/figure"
)

func figures(ctx context.Context, page *gallery.Page) error {
	beliefs, err := run(ctx, io.Discard)
	if err != nil {
		return err
	}
	const count = 6
	data, ends := source.Scattered(20, 1), []float64{source.From, source.To}
	var weights, lines []*figure.Figure
	for _, b := range beliefs {
		title := fmt.Sprint("N = ", b.points)
		weights = append(weights, page.Keep(figure.Normal(b.weights, []string{"intercept", "slope"}, figure.Options{
			Title: title, From: []float64{-1.9, -1.9}, To: []float64{1.9, 1.9},
			Series: []figure.Series{{Name: "true weights", X: []float64{-0.3}, Y: []float64{0.5}, Dots: true}},
		})))
		draws, err := b.weights.Draw(count, 1)
		if err != nil {
			return err
		}
		var series []figure.Series
		for i := range count {
			w := draws.RawRowView(i)
			series = append(series, figure.Series{Name: "lines drawn", X: ends, Y: []float64{w[0] + w[1]*ends[0], w[0] + w[1]*ends[1]}})
		}
		series = append(series, figure.Series{Name: "points", X: mat.Col(nil, 0, data.X)[:b.points], Y: data.Y[:b.points], Dots: true})
		lines = append(lines, page.Keep(figure.Plot("x", "y", figure.Options{Title: title, Series: series, Bottom: -1.5, Top: 1.5})))
	}
	page.Save("line", page.Grid("The posterior of a line's weights, and lines drawn from it", 4, append(weights, lines...)...))
	return nil
}
