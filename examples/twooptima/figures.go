package main

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/kernel"
)

func figures(ctx context.Context, page *gallery.Page) error {
	p, err := fit(ctx, ockham.TuneEvidence)
	if err != nil {
		return err
	}
	peaks, curves := figure.Series{Name: "optima", Dots: true}, []*figure.Figure{}
	for _, optimum := range p.Summary().Optima {
		k, err := kernel.Parse(optimum.Kernel)
		if err != nil {
			return err
		}
		rival, err := ockham.Fit(ctx, ockham.Model{Kernel: k, Noise: kernel.Fixed(optimum.Noise), Mean: ockham.MeanZero, Tune: ockham.TuneNone}, points(), ockham.Options{})
		if err != nil {
			return err
		}
		length := rival.Summary().Parameters[0].Value
		peaks.X, peaks.Y = append(peaks.X, length), append(peaks.Y, optimum.Noise)
		title := fmt.Sprintf("Length %.2g, noise %.2g: log evidence %.2f", length, optimum.Noise, optimum.LogEvidence)
		curves = append(curves, page.Model(rival, figure.Options{Title: title, Bottom: -3, Top: 3}))
	}
	page.Save("twooptima", page.Model(p, figure.Options{Kind: figure.Evidence, Series: []figure.Series{peaks}, Parameters: []ockham.Axis{
		{Name: "rbf.length", Values: floats.LogSpan(make([]float64, 61), 0.3, 30)},
		{Name: "noise", Values: floats.LogSpan(make([]float64, 61), 0.02, 2)},
	}}))
	page.Save("twooptima-fits", page.Grid("Two explanations of ten points", 2, curves...))
	return nil
}
