package cli

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
)

func (a *app) surfaceCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "surface MODEL PARAMETER PARAMETER",
		Short: "Print the log evidence on a grid of two hyperparameters",
		Long: `Print the log evidence as two hyperparameters vary and the rest keep their fitted
values. show --json lists their names. NAME=LOW:HIGH sets an axis's range.`,
		Example: "  ockham surface model.ockham rbf.length noise\n  ockham surface model.ockham rbf.length=0.1:100 noise=0.01:3",
		Args:    cmdline.Arguments(3, "MODEL", "PARAMETER", "the second PARAMETER"),
	}
	output := command.Flags().StringP("output", "o", "", "write the grid to this `file`")
	command.RunE = action(func(args []string) error {
		first, firstErr := parseAxis(args[1])
		second, secondErr := parseAxis(args[2])
		if err := cmp.Or(firstErr, secondErr); err != nil {
			return err
		}
		p, err := a.loadModel(args[0])
		if err != nil {
			return err
		}
		s, err := p.Surface(a.ctx, first, second)
		if err != nil {
			return err
		}
		return a.writeColumns(*output, len(s.A.Values)*len(s.B.Values), nil, surfaceColumns(s))
	})
	return command
}

// parseAxis reads NAME or NAME=LOW:HIGH, spacing a positive range by ratios.
func parseAxis(text string) (ockham.Axis, error) {
	const points = 41
	name, limits, ranged := strings.Cut(text, "=")
	if !ranged {
		return ockham.Axis{Name: name}, nil
	}
	from, to, _ := strings.Cut(limits, ":")
	low, lowErr := strconv.ParseFloat(from, 64)
	high, highErr := strconv.ParseFloat(to, 64)
	if lowErr != nil || highErr != nil || !(low < high) {
		return ockham.Axis{}, cmdline.Usagef("%q is no range; write NAME=LOW:HIGH, as in noise=0.01:3", text)
	}
	if low > 0 {
		return ockham.Axis{Name: name, Values: floats.LogSpan(make([]float64, points), low, high)}, nil
	}
	return ockham.Axis{Name: name, Values: floats.Span(make([]float64, points), low, high)}, nil
}

func surfaceColumns(s *ockham.Surface) []show.Column {
	side := len(s.B.Values)
	return []show.Column{
		show.Computed(s.A.Name, func(i int) float64 { return s.A.Values[i/side] }),
		show.Computed(s.B.Name, func(i int) float64 { return s.B.Values[i%side] }),
		{Name: "log_evidence", Write: func(w show.RowWriter, i int) {
			if value := s.LogEvidence.At(i/side, i%side); math.IsInf(value, 0) {
				w.Empty()
			} else {
				w.Number(value)
			}
		}},
	}
}
