package cli

import (
	"fmt"
	"slices"
	"sort"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/words"
	"github.com/ockham-gp/ockham/table"
)

func (a *app) anomaliesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "anomalies DATA|MODEL",
		Short: "List the rows that the other rows do not explain",
		Long: `Print the rows whose target is far from what the other rows predict, each with
mean, lower, upper and p_value. A series is modelled as by forecast, and any
other table as by fit. The test allows for the number of rows, so a clean file
seldom gets an alarm however long it is.`,
		Example: `  ockham anomalies sales.csv --plot anomalies.png
  ockham anomalies orders.csv -y amount --by store --every day
  ockham anomalies model.ockham --false-alarms 20%`,
		Args: cmdline.Arguments(1, "DATA or MODEL"),
	}
	output := command.Flags().StringP("output", "o", "", "write the rows to this `file`")
	falseAlarms := command.Flags().String("false-alarms", "5%", "the `chance` that a clean file gets any alarm; raise it to see more rows")
	level := cmdline.AddLevelFlag(command)
	picture := addPlotFlag(command)
	flags := a.addModelFlags(command)
	flags.AddBy()
	flags.AddResampling()
	flags.AddOccasions()
	command.RunE = action(func(args []string) error {
		asked, err := level()
		options := ockham.AnomalyOptions{Level: asked.Level}
		if err == nil {
			options.FalseAlarms, err = cmdline.ParseShare("false-alarms", *falseAlarms)
		}
		if err != nil {
			return err
		}
		flags.Series = flags.Selection.By != nil
		flags.Options.Series = !flags.Selection.Resampling.IsZero() || slices.ContainsFunc(cmdline.OccasionFlags, command.Flags().Changed)
		found, own, err := a.findAnomalies(args[0], flags, options)
		if err != nil {
			return err
		}
		results := []show.Column{show.Numbers("mean", found.Mean), show.Numbers("lower", found.Lower), show.Numbers("upper", found.Upper), show.Numbers("p_value", found.PValue)}
		if err := a.writeColumns(*output, len(found.Rows), show.Pick(own, found.Rows), show.Pick(results, found.Rows)); err != nil {
			return err
		}
		a.Note(fmt.Sprintf("%d of %s cannot be explained by the others", len(found.Rows), words.Count(len(found.Mean), "row")))
		return a.draw(*picture, func() (*figure.Figure, error) { return figure.Anomalies(found, figure.Options{}) })
	})
	return command
}

// findAnomalies also returns the rows' own columns.
func (a *app) findAnomalies(path string, flags *cmdline.ModelFlags, options ockham.AnomalyOptions) (found *ockham.Anomalies, own []show.Column, err error) {
	p, many, t, err := a.modelOrTable(path, flags)
	if t != nil && flags.Selection.By != nil {
		many, err = a.fitMany(t, flags)
	}
	var data ockham.Data
	switch {
	case err != nil:
	case many != nil:
		if found, err = many.Anomalies(a.ctx, options); err == nil {
			a.Warn(found.Warnings...)
		}
	case p != nil:
		found, err = p.Anomalies(a.ctx, options)
	default:
		if data, err = a.rowsToScreen(t, flags); err == nil {
			found, err = ockham.FindAnomalies(a.ctx, flags.Models[0], data, flags.Options, options)
		}
	}
	switch {
	case err != nil:
		return nil, nil, err
	case data.Lines != nil:
		return found, echoed(t, data.Lines), nil
	}
	return found, ownColumns(found.Data), nil
}

// rowsToScreen reads a table as a series if it is to be resampled, or has its date in parts.
func (a *app) rowsToScreen(t *table.Table, flags *cmdline.ModelFlags) (ockham.Data, error) {
	if err := a.readEvents(flags); err != nil {
		return ockham.Data{}, err
	}
	s := flags.Selection
	series, notes, warnings, err := t.Series(s)
	if s.Resampling.IsZero() && (err != nil || warnings != nil || notation.Open(series.Inputs[0].Notation).DateParts == nil) {
		s.Gaps = s.Gaps && !flags.Options.Series
		data, notes, err := t.Data(s)
		a.Note(notes...)
		return data, err
	}
	a.Note(notes...)
	a.Warn(warnings...)
	return series, err
}

// ownColumns writes the rows that a model holds.
func ownColumns(data ockham.Data) []show.Column {
	columns := append(show.Inputs(data.Inputs, data.X), show.Numbers(data.Target, data.Y))
	if data.Size != nil {
		columns = append(columns, show.Numbers(data.SizeColumn, data.Size))
	}
	return columns
}

// echoed writes every cell of a table's rows, given their lines.
func echoed(t *table.Table, lines []int) (columns []show.Column) {
	for j, name := range t.Names() {
		columns = append(columns, show.Column{Name: name, Write: func(w show.RowWriter, i int) {
			w.Text(t.Cell(sort.Search(t.Rows(), func(row int) bool { return t.Line(row) >= lines[i] }), j))
		}})
	}
	return columns
}
