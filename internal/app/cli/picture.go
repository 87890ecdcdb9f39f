package cli

import (
	"cmp"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
)

// addPlotFlag is for a command that makes a model.
func addPlotFlag(command *cobra.Command) *string {
	return command.Flags().String("plot", "", "draw the result in this PNG, SVG or PDF `file`")
}

func checkPicture(path string) error {
	_, err := figure.FormatOf(path)
	return cmdline.Misuse(err)
}

// draw makes and writes a picture, if there is a path for one.
func (a *app) draw(path string, makePicture func() (*figure.Figure, error)) error {
	if path == "" {
		return nil
	}
	format, err := figure.FormatOf(path)
	if err != nil {
		return err
	}
	a.Bar.Show(ockham.Progress{Stage: "drawing"})
	picture, err := makePicture()
	if err != nil {
		return err
	}
	for _, warning := range picture.Warnings(format) {
		option, rest, _ := strings.Cut(warning, " ")
		a.Warn(cmp.Or(optionFlags[option], option) + " " + rest)
	}
	return a.write(path, func(w io.Writer) error { return picture.Write(w, format) })
}

// optionFlags say how the command sets each option that a figure may warn of.
var optionFlags = map[string]string{
	"Options.Inputs": "-x", "Options.From": "--from", "Options.To": "--to", "Options.Bottom": "--y-range", "Options.Horizon": "--horizon",
	"Options.Level": "--level", "Options.Test": "DATA", "Options.Parameters": "--parameter", "Options.Count": "--count", "Options.Seed": "--seed",
}

func (a *app) drawModel(path string, p *ockham.Posterior, options figure.Options) error {
	return a.draw(path, func() (*figure.Figure, error) { return figure.New(a.ctx, p, options) })
}
