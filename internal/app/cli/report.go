package cli

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
)

func (a *app) reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "report MODEL [DATA] -o FILE",
		Short: "Write one page of HTML on a model",
		Long: `Write a page that works offline: what was found, in words; warnings; validation;
pictures; and the parameters. A series also gets its forecast as a table, and if
it has regular dates it needs no --horizon for that.

It fits nothing again. Validation is on DATA if given, or else on the rows that
--holdout kept back, or else leave-one-out in closed form. A model with none of
these, such as a classifier, is scored on its training rows, and the page says so.`,
		Example: `  ockham report model.ockham -o report.html
  ockham report model.ockham test.csv -o report.html
  ockham report sales.ockham --horizon 24 --title "Sales, two years ahead" -o sales.html`,
		Args: cmdline.Arguments(1, "MODEL", "DATA"),
	}
	command.Flags().SortFlags = false
	var f pictureFlags
	f.addTo(command, "the page's `file`, ending in .html, or - for standard output")
	command.RunE = action(func(args []string) error {
		if extension := strings.ToLower(filepath.Ext(f.output)); f.output != "-" && extension != ".html" && extension != ".htm" {
			return cmdline.Usagef("a report is a page of HTML, and %q is no name for one; end it in .html", f.output)
		}
		if err := f.check(args); err != nil {
			return err
		}
		p, many, err := f.load(a, args)
		if err != nil {
			return err
		}
		if p != nil && p.Classes() != nil && p.Summary().Weights == nil && f.options.Level != 0 {
			a.Warn("--level has no effect on the report of a classifier, which has no intervals")
		}
		a.Bar.Show(ockham.Progress{Stage: "drawing"})
		var page bytes.Buffer
		if many != nil {
			err = figure.ReportMany(a.ctx, &page, many, f.options)
		} else {
			err = figure.Report(a.ctx, &page, p, f.options)
		}
		if err != nil {
			return err
		}
		return a.write(f.output, func(w io.Writer) error {
			_, err := page.WriteTo(w)
			return err
		})
	})
	return command
}
