package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
	"github.com/ockham-gp/ockham/internal/text/tabular"
	"github.com/ockham-gp/ockham/table"
)

func (a *app) readTable(path string, o table.Options) (*table.Table, error) {
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return a.tableFrom(file, o)
}

func (a *app) tableFrom(file *source, o table.Options) (*table.Table, error) {
	if err := checkTable(file, o); err != nil {
		return nil, err
	}
	a.Bar.Show(ockham.Progress{Stage: "reading"})
	return table.Read(a.ctx, file.rewound(), file.name, o)
}

// rewound returns the file itself if it can seek, so that Parquet is read in place.
func (s *source) rewound() io.Reader {
	if file, ok := s.Closer.(*os.File); ok {
		if _, err := file.Seek(0, io.SeekStart); err == nil {
			return file
		}
	}
	return s
}

func checkTable(file *source, o table.Options) error {
	if modelfile.Sniff(file.Reader) {
		return cmdline.Usagef("%s is a model, and a table belongs here; check the order of the files", file.name)
	}
	return cmdline.Misuse(tabular.Options(o).ValidateFlags())
}

// addModelFlags has the fits show their progress.
func (a *app) addModelFlags(command *cobra.Command) *cmdline.ModelFlags {
	f := cmdline.AddModelFlags(command)
	f.Options.Progress = a.Bar.Show
	return f
}

// modelOrTable reads the flags, and then a file that holds one model, many series or a table.
func (a *app) modelOrTable(path string, flags *cmdline.ModelFlags) (p *ockham.Posterior, many *ockham.Many, t *table.Table, err error) {
	if err := flags.Read(); err != nil {
		return nil, nil, nil, err
	}
	file, err := a.open(path)
	if err != nil {
		return nil, nil, nil, err
	}
	defer file.Close()
	if !modelfile.Sniff(file.Reader) {
		t, err = a.tableFrom(file, *flags.Table)
	} else if err = flags.RefuseAll(file.name); err == nil && modelfile.HasParts(file.Reader) {
		many, err = a.readMany(file)
	} else if err == nil {
		p, err = a.readModel(file)
	}
	return p, many, t, err
}

// trainingData reads the flags, and then the columns that they select.
func (a *app) trainingData(path string, f *cmdline.ModelFlags) (ockham.Data, error) {
	if err := f.Read(); err != nil {
		return ockham.Data{}, err
	}
	t, err := a.readTable(path, *f.Table)
	if err != nil {
		return ockham.Data{}, err
	}
	if f.Series {
		data, warnings, err := a.series(t, f, "")
		if err == nil {
			a.Warn(warnings...)
		}
		return data, err
	}
	data, notes, err := t.Data(f.Selection)
	a.Note(notes...)
	if f.Models[0].Likelihood == "" && isBinary(data.Y) {
		a.Note(data.Target + " is only ever 0 or 1, and is fitted as a number; if these are classes, --classify gives their probabilities")
	}
	return data, err
}

func isBinary(y []float64) bool {
	return slices.Contains(y, 0) && slices.Contains(y, 1) && !slices.ContainsFunc(y, func(v float64) bool { return v != 0 && v != 1 })
}

// blockRows keeps a stream's memory small and its cores busy.
const blockRows = 4800

// stream opens a file, and hands its columns' names to start and then each
// block of its rows to visit. It returns the notes and warnings that it has printed.
func (a *app) stream(path string, o table.Options, layout table.Layout, start func(names []string), visit func(*table.Block) error) ([]string, error) {
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := checkTable(file, o); err != nil {
		return nil, err
	}
	stream, err := table.NewStream(a.ctx, file.rewound(), file.name, o, layout)
	if err != nil {
		return nil, err
	}
	start(stream.Names())
	form := len(stream.Notes()) // those on how the file is written come before any on its rows
	for rows := 0; ; {
		block, err := stream.Next(max(64, min(blockRows, 200*blockRows/len(stream.Names()))))
		if errors.Is(err, io.EOF) {
			notes := stream.Notes()
			a.Note(notes[:form]...)
			a.Warn(notes[form:]...)
			return notes, nil
		}
		if err != nil {
			return nil, err
		}
		if err := visit(block); err != nil {
			if rows > 0 && !strings.HasPrefix(err.Error(), "line ") { // a row is the block's, and a line the file's
				return nil, fmt.Errorf("%s, counting from after row %d: %w", file.name, rows, err)
			}
			return nil, fmt.Errorf("%s: %w", file.name, err)
		}
		rows += len(block.Cells)
	}
}

// inputLayout is what a file must have for a model to predict from it.
func inputLayout(p *ockham.Posterior) table.Layout {
	s := p.Summary()
	return table.Layout{Inputs: p.Inputs(), NoiseColumn: s.NoiseColumn, SizeColumn: s.SizeColumn, Gaps: p.TakesGaps()}
}

// readAll reads every complete row of a file in a model's terms.
func (a *app) readAll(path string, o table.Options, layout table.Layout) (ockham.Data, error) {
	var all gathering
	if _, err := a.stream(path, o, layout, func([]string) {}, all.add); err != nil {
		return ockham.Data{}, err
	}
	return all.data(path)
}

// gathering joins the complete rows of blocks.
type gathering struct {
	all ockham.Data
	x   []float64
}

func (g *gathering) add(block *table.Block) error {
	if all, data := &g.all, block.Data; data.X != nil {
		g.x, all.Inputs = append(g.x, mat.DenseCopyOf(data.X).RawMatrix().Data...), data.Inputs
		all.Y, all.Labels = append(all.Y, data.Y...), append(all.Labels, data.Labels...)
		for t, target := range data.Targets {
			if t == len(all.Targets) {
				all.Targets = append(all.Targets, dataset.Target{Name: target.Name})
			}
			all.Targets[t].Y = append(all.Targets[t].Y, target.Y...)
		}
		all.NoiseSD, all.Size, all.Lines = append(all.NoiseSD, data.NoiseSD...), append(all.Size, data.Size...), append(all.Lines, data.Lines...)
	}
	return nil
}

func (g *gathering) data(path string) (ockham.Data, error) {
	if g.x == nil {
		return g.all, fmt.Errorf("%s has no complete rows; give at least one", path)
	}
	g.all.X = mat.NewDense(len(g.all.Lines), len(g.all.Inputs), slices.Clip(g.x))
	return g.all, nil
}
