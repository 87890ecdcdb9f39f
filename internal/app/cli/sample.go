package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/words"
	"github.com/ockham-gp/ockham/kernel"
	"github.com/ockham-gp/ockham/table"
)

// sampleFlags say where to draw, and how many functions.
type sampleFlags struct {
	kernel        string
	from, to      []string
	points, count int
	seed          uint64
	table         *table.Options
}

// draws are functions, one in each row of values, at the rows of x.
type draws struct {
	inputs    []dataset.Column
	x, values mat.Matrix
}

func (a *app) sampleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sample [MODEL [DATA]]",
		Short: "Draw functions from a model's posterior or a kernel's prior",
		Long: `Print random functions, without noise, as the columns draw_1, draw_2 and so on.
They are drawn at the rows of DATA, or else on a grid, which by default spans
the training inputs. A prior's inputs are named x1, x2 and so on.`,
		Example: `  ockham sample model.ockham --count 10
  ockham sample model.ockham new.csv --seed 7
  ockham sample --kernel "rbf(length=1)" --from -5 --to 5
  ockham sample --kernel "matern32(length=1)" --from 0,0 --to 4,4 --points 30
  ockham sample --kernel "basis(linear, scale=0.7)" --from -1 --to 1`,
		Args: cmdline.Arguments(0, "MODEL", "DATA"),
	}
	f, flags := &sampleFlags{}, command.Flags()
	output := flags.StringP("output", "o", "", "write the draws to this `file`")
	flags.StringVar(&f.kernel, "kernel", "", "draw from this `kernel`'s prior, in place of a model")
	flags.IntVar(&f.count, "count", 5, "how many `functions` to draw")
	flags.StringSliceVar(&f.from, "from", nil, "where the grid starts, with a number or date `value` for each input (default for a prior: 0)")
	flags.StringSliceVar(&f.to, "to", nil, "where the grid ends, with a number or date `value` for each input (default for a prior: 10)")
	flags.IntVar(&f.points, "points", 0, "grid `points` along each input (default: 200 for one input, 30 for two)")
	flags.Uint64Var(&f.seed, "seed", 0, "the `number` that seeds the draws")
	f.table = cmdline.AddTableFlags(command)
	command.RunE = action(func(args []string) error {
		switch {
		case (f.kernel == "") == (len(args) == 0):
			return cmdline.Usagef("give either a MODEL, for its posterior, or --kernel, for a prior")
		case len(args) == 2 && (f.from != nil || f.to != nil || f.points != 0):
			return cmdline.Usagef("give either DATA or a grid, not both")
		case f.count < 1 || f.points < 0 || f.points == 1:
			return cmdline.Usagef("--count must be at least 1, and --points at least 2")
		}
		if err := cmdline.RefuseTableFlags(command, args); err != nil {
			return err
		}
		drawFrom := a.drawPosterior
		if len(args) == 0 {
			drawFrom = a.drawPrior
		}
		d, err := drawFrom(args, f)
		if err != nil {
			return err
		}
		count, points := d.values.Dims()
		return a.writeColumns(*output, points, show.Inputs(d.inputs, d.x), show.Matrix("draw_", numbered(count), d.values.T()))
	})
	return command
}

func (a *app) drawPrior(_ []string, f *sampleFlags) (d draws, err error) {
	k, err := kernel.Parse(f.kernel)
	if err != nil {
		return d, cmdline.InFlag("kernel", err)
	}
	width := max(1, len(f.from), len(f.to))
	for _, number := range numbered(width) {
		d.inputs = append(d.inputs, dataset.Column{Name: "x" + number})
	}
	if d.x, err = f.grid(d.inputs, make([]float64, width), slices.Repeat([]float64{10}, width)); err == nil {
		d.values, err = ockham.DrawPrior(a.ctx, k, d.x, ockham.DrawOptions{Count: f.count, Seed: f.seed, Inputs: d.inputs})
	}
	return d, err
}

func (a *app) drawPosterior(args []string, f *sampleFlags) (d draws, err error) {
	p, err := a.loadModel(args[0])
	if err != nil {
		return d, err
	}
	if d.inputs = p.Inputs(); len(args) == 2 {
		var data ockham.Data
		data, err = a.readAll(args[1], *f.table, table.Layout{Inputs: d.inputs, Gaps: p.TakesGaps()})
		d.x = data.X
	} else {
		d.x, err = f.trainingGrid(p.Training())
	}
	if err == nil {
		d.values, err = p.Draw(a.ctx, d.x, ockham.DrawOptions{Count: f.count, Seed: f.seed})
	}
	return d, err
}

func (f *sampleFlags) trainingGrid(training ockham.Data) (mat.Matrix, error) {
	var from, to []float64
	for d, input := range training.Inputs {
		if input.Levels != nil {
			return nil, cmdline.Usagef("a grid cannot span the category %s; give the points in a DATA file", input.Name)
		}
		known := frame.New(frame.Points{mat.Col(nil, d, training.X)}, nil).Columns[0]
		from, to = append(from, known.Min), append(to, known.Max)
	}
	return f.grid(training.Inputs, from, to)
}

// grid spans the flags' ranges, or else the given ones.
func (f *sampleFlags) grid(inputs []dataset.Column, from, to []float64) (mat.Matrix, error) {
	const mostPoints = 1e5
	width := len(inputs)
	if err := cmp.Or(replaceEnds(from, f.from, inputs), replaceEnds(to, f.to, inputs)); err != nil {
		return nil, cmdline.Misuse(err)
	}
	side := cmp.Or(f.points, map[int]int{1: 200, 2: 30}[width])
	total := math.Pow(float64(side), float64(width))
	if side == 0 || total > mostPoints {
		return nil, cmdline.Usagef("a grid over %s would be too large; give fewer --points, or the points in a DATA file", words.Count(width, "input"))
	}
	x := mat.NewDense(int(total), width, nil)
	for i := range int(total) {
		for d, rest := width-1, i; d >= 0; d, rest = d-1, rest/side {
			x.Set(i, d, from[d]+(to[d]-from[d])*float64(rest%side)/float64(side-1))
		}
	}
	return x, nil
}

// replaceEnds overwrites one corner of a grid with a flag's values, if it has any.
func replaceEnds(ends []float64, texts []string, inputs []dataset.Column) (err error) {
	if texts != nil && len(texts) != len(inputs) {
		return fmt.Errorf("--from and --to need %s each, one for every input", words.Count(len(inputs), "value"))
	}
	for d, text := range texts {
		if ends[d], err = parseEnd(text, inputs[d].Calendar); err != nil {
			return err
		}
		if math.IsNaN(ends[d]) || math.IsInf(ends[d], 0) {
			return fmt.Errorf("a grid cannot end at %s; give --from and --to finite numbers", text)
		}
	}
	return nil
}

// numbered returns "1", "2" and so on.
func numbered(count int) (numbers []string) {
	for i := range count {
		numbers = append(numbers, strconv.Itoa(i+1))
	}
	return numbers
}
