package cli

import (
	"cmp"
	"path/filepath"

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

// other returns the value of another of the command's flags, if it has it.
func (f *plotFlag) other(name string) string {
	if flag := f.command.Flags().Lookup(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}

// check runs before the work, with the files that the picture must not replace.
func (f *plotFlag) check(inputs ...string) error {
	if f.path == "" {
		return nil
	}
	for _, name := range []string{"output", "save"} {
		if filepath.Clean(f.other(name)) == filepath.Clean(f.path) {
			return usagef("--plot and --%s both name %s; give each its own file", name, f.path)
		}
	}
	return cmp.Or(checkPicture(f.path), checkOutput(f.path, inputs...))
}

// draw runs after it. Forecast may be nil.
func (f *plotFlag) draw(a *app, p *ockham.Posterior, forecast *ockham.Forecast) error {
	return f.deliver(a, func() (*figure.Figure, error) {
		var options figure.Options
		if forecast != nil {
			level, err := parseShare("level", f.other("level"))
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
