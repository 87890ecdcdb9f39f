package cli

import (
	"cmp"
	"slices"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/table"
)

func (a *app) fitMany(t *table.Table, flags *cmdline.ModelFlags) (*ockham.Many, error) {
	data, warnings, err := a.series(t, flags, "")
	if err != nil {
		return nil, err
	}
	a.Warn(warnings...)
	return ockham.FitMany(a.ctx, flags.Models[0], data, flags.SeriesReader("").Keys(data), flags.Options)
}

func (a *app) forecastMany(m *ockham.Many, r forecastRequest, told []string) error {
	steps, err := m.Steps(r.horizon.OrPlan())
	if err != nil {
		return cmdline.InFlag("horizon", err)
	}
	s := m.Summary()
	t, err := show.ForecastMany(a.ctx, m, steps, r.per, r.options)
	if err != nil {
		return err
	}
	if r.save != "" {
		if err := a.write(r.save, m.Write); err != nil {
			return err
		}
	}
	warnings := slices.Concat(told, s.Warnings, t.Warnings)
	if err := a.writeColumns(r.output, t.Rows, t.Inputs, t.Results, show.Extra{Name: "model", Value: s}, show.Warnings(warnings)); err != nil {
		return err
	}
	return cmp.Or(a.ManyFindings(s, warnings[len(told):]), a.drawMany(*r.picture, m, figure.Options{Horizon: steps, Level: r.options.Level}))
}

func (a *app) drawMany(path string, m *ockham.Many, options figure.Options) error {
	return a.draw(path, func() (*figure.Figure, error) { return figure.Many(a.ctx, m, options) })
}

func manyLayout(m *ockham.Many, s ockham.ManySummary) table.Layout {
	return table.Layout{Inputs: m.Inputs(), NoiseColumn: s.NoiseColumn, NewLevels: true}
}

// predictMany holds all the rows, so that each series is conditioned once however they are sorted.
func (a *app) predictMany(m *ockham.Many, path string, o table.Options, options ockham.PredictOptions, output string) error {
	var names []string
	var cells [][]string
	var lines []int
	var all gathering
	warnings, err := a.stream(path, o, manyLayout(m, m.Summary()), func(given []string) { names = given }, func(block *table.Block) error {
		cells, lines = append(cells, block.Cells...), append(lines, block.Lines...)
		return all.add(block)
	})
	data, empty := all.data(path)
	if err = cmp.Or(err, empty); err != nil {
		return err
	}
	answered, found, err := m.PredictData(a.ctx, data, options)
	if err != nil {
		return err
	}
	complete := make([]bool, len(cells))
	for _, row := range answered {
		place, _ := slices.BinarySearch(lines, data.Lines[row])
		complete[place] = true
	}
	a.Warn(found.Warnings...)
	return a.writeTable(output, func(t show.Table) error {
		results := append(show.Prediction(nil, found), show.Tails(options, found)...)
		rows := t.Begin(names, show.Names(results))
		show.WriteBlock(rows, cells, complete, results)
		return show.End(rows, show.Warnings(append(warnings, found.Warnings...)))
	})
}

func (a *app) updateMany(m *ockham.Many, path string, o table.Options, options ockham.UpdateOptions, output, picture string) error {
	s := m.Summary()
	layout, dated := manyLayout(m, s), m.Inputs()[len(s.By)].Calendar != nil
	layout.Target, layout.Plan = s.Target, dated
	data, err := a.readExport(path, o, layout)
	if err != nil {
		return err
	}
	if m, err = m.Update(a.ctx, data, options); err != nil {
		return err
	}
	if err := a.write(output, m.Write); err != nil {
		return err
	}
	s = m.Summary()
	a.Changes(*s.Update, dated)
	return cmp.Or(a.ManySummary(s), a.drawMany(picture, m, figure.Options{}))
}
