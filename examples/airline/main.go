// Command airline forecasts the last 15% of Box and Jenkins' airline series in two
// ways: by the classic recipe, a linear × periodic kernel around a moving average,
// and by the forecaster, which is told nothing.
package main

import (
	"context"
	"fmt"
	"io"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/examples/data"
	"github.com/ockham-gp/ockham/examples/internal/gallery"
	"github.com/ockham-gp/ockham/kernel"
	"github.com/ockham-gp/ockham/table"
)

func main() { gallery.Main(run, figures) }

// fit returns both models, each fitted to the first 122 of the 144 months.
func fit(ctx context.Context) (recipe, search *ockham.Posterior, err error) {
	airline, err := data.Load(ctx, "airline.csv", table.Selection{})
	if err != nil {
		return nil, nil, err
	}
	growingSeason, err := kernel.Parse("linear * periodic")
	if err != nil {
		return nil, nil, err
	}
	options := ockham.Options{Holdout: 0.15}
	if recipe, err = ockham.Fit(ctx, ockham.Model{Kernel: growingSeason, Mean: ockham.MovingAverage(9)}, airline, options); err != nil {
		return nil, nil, err
	}
	search, err = ockham.Fit(ctx, ockham.Model{Kernel: kernel.Auto()}, airline, options)
	return recipe, search, err
}

func run(ctx context.Context, out io.Writer) error {
	recipe, search, err := fit(ctx)
	if err != nil {
		return err
	}
	describe(out, "The classic recipe", recipe)
	describe(out, "The search", search)
	return nil
}

func describe(out io.Writer, title string, p *ockham.Posterior) {
	s := p.Summary()
	fmt.Fprintf(out, "%s: %s\n", title, p.Kernel().Rounded(3))
	for _, sentence := range s.Explanation {
		fmt.Fprintln(out, " ", sentence)
	}
	fmt.Fprintf(out, "  On %d unseen months: RMSE %.1f, with %.0f%% inside the 95%% band\n\n", s.Holdout.Rows, s.Holdout.RMSE, 100*s.Holdout.Coverage95)
}
