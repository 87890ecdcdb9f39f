package cli

import (
	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
)

// plotFlag is --plot FILE on a command that makes a model.
type plotFlag struct {
	path    string
	command *cobra.Command
}

func addPlotFlag(command *cobra.Command) *plotFlag {
	f := &plotFlag{command: command}
	command.Flags().StringVar(&f.path, "plot", "", "draw the result in this `file`, ending in .png, .svg or .pdf")
	return f
}

// draw runs after the work. Forecast may be nil.
func (f *plotFlag) draw(a *app, p *ockham.Posterior, forecast *ockham.Forecast) error {
	return f.deliver(a, func() (*figure.Figure, error) {
		var options figure.Options
		if forecast != nil {
			level, err := parseShare("level", flagValue(f.command, "level"))
			if err != nil {
				return nil, err
			}
			options.Horizon, options.Level = len(forecast.Times), level
		}
		return figure.New(a.ctx, p, options)
	})
}

// deliver makes and writes a picture, if one was asked for.
func (f *plotFlag) deliver(a *app, draw func() (*figure.Figure, error)) error {
	if f.path == "" {
		return nil
	}
	a.bar.show(ockham.Progress{Stage: "drawing"})
	picture, err := draw()
	if err != nil {
		return err
	}
	return a.writePicture(f.path, picture)
}

// drawPath is draw for a regularization path.
func (f *plotFlag) drawPath(a *app, path *ockham.Path) error {
	return f.deliver(a, func() (*figure.Figure, error) { return figure.Path(path, figure.Options{}) })
}
