package suggest

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/spelling"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// The limits. The model is exact, so its cost grows as the cube of the runs, and that of a
// front as a power of the goals.
const mostRuns, mostInputs, mostGoals, mostBatch = 5000, 200, 4, 1000

// New starts a study. Its errors are of the kinds ockham.ErrBadModel for the options,
// ErrBadData for the runs, and ErrTooLarge past 5,000 runs or 200 inputs.
func New(o Options) (*Study, error) {
	s := &Study{runs: clone(o.Runs), level: cmp.Or(o.Level, 0.95), seed: o.Seed}
	if !(s.level > 0 && s.level < 1) {
		return nil, fault.Model("the level is %g; give a probability between 0 and 1", o.Level)
	}
	if err := s.setGoals(o.Goals); err != nil {
		return nil, err
	}
	if err := s.setRanges(o.Vary); err != nil {
		return nil, err
	}
	for i, x := range s.runs.X {
		if err := s.checkRun(i, x, s.runs.Y[i]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func clone(r dataset.Runs) dataset.Runs {
	rows := func(all [][]float64) (copies [][]float64) {
		for _, row := range all {
			copies = append(copies, slices.Clone(row))
		}
		return copies
	}
	return dataset.Runs{Inputs: slices.Clone(r.Inputs), X: rows(r.X), Measured: slices.Clone(r.Measured), Y: rows(r.Y), Lines: slices.Clone(r.Lines)}
}

func find(names []string, name, noun string) (int, error) {
	i := spelling.Find(name, names)
	if i < 0 {
		return 0, fault.Model("there is no %s %q; %s", noun, name, spelling.Hint(name, names))
	}
	return i, nil
}

// setGoals puts the limits last, and makes one of those on the same column.
func (s *Study) setGoals(goals []Goal) error {
	if len(goals) == 0 {
		goals = []Goal{Lowest("y")}
	}
	var limits []Goal
	named := s.runs.Measured != nil
	for _, g := range goals {
		if !named && !slices.Contains(s.runs.Measured, g.Name) {
			s.runs.Measured = append(s.runs.Measured, g.Name)
		}
		column, err := find(s.runs.Measured, g.Name, "measured column")
		if err != nil {
			return err
		}
		g.Name = s.runs.Measured[column]
		same := func(other Goal) bool { return other.Name == g.Name }
		if !g.IsLimit() {
			if slices.ContainsFunc(s.goals, same) {
				return fault.Model("%s has two directions; keep one", g.Name)
			}
			s.goals = append(s.goals, g)
			continue
		}
		if k := slices.IndexFunc(limits, same); k >= 0 {
			g.Low, g.High = max(g.Low, limits[k].Low), min(g.High, limits[k].High)
			limits = slices.Delete(limits, k, k+1)
		}
		if !(g.Low < g.High) {
			return fault.Model("%s must be at least %g and at most %g, which leaves no room; widen that, or aim at a value", g.Name, g.Low, g.High)
		}
		if frame.Finite(g.Low) || frame.Finite(g.High) {
			limits = append(limits, g)
		}
	}
	if len(s.goals) == 0 || len(s.goals) > mostGoals {
		return fault.Model("%d columns are to be minimised, maximised or aimed; give from 1 to %d, and make limits of the rest", len(s.goals), mostGoals)
	}
	s.goals = append(s.goals, limits...)
	return nil
}

// checkRun checks what is, or is to be, run i.
func (s *Study) checkRun(i int, x, y []float64) error {
	const largest = 1e100
	switch {
	case i >= mostRuns:
		return fault.TooLarge("there are more than %d runs; keep the best and a sample of the rest", mostRuns)
	case len(x) != len(s.inputs) || len(y) != len(s.runs.Measured):
		return fault.Data("%s has %s and %s; give those of %v and of %v", place(s.runs, i), words.Count(len(x), "input"), words.Count(len(y), "result"), frame.Names(s.runs.Inputs), s.runs.Measured)
	}
	for d, v := range x {
		if levels := s.runs.Inputs[d].Levels; !(math.Abs(v) < largest) || s.inputs[d].Log && v < 1/largest || levels != nil && !isCode(v, levels) {
			return s.badValue(i, d, v)
		}
	}
	for k, v := range y {
		if math.Abs(v) > largest { // as the largest number is, where it stands for a failure
			y[k] = math.Inf(1)
		}
	}
	return nil
}

func (s *Study) badValue(i, d int, v float64) error {
	in, need := s.inputs[d], "a finite number"
	if s.runs.Inputs[d].Levels != nil {
		need = "the index of a level"
	} else if in.Log {
		need = "above zero, as its range is logarithmic"
	}
	return fault.Cell(i, in.Name, "%s has %s = %g, which must be %s; correct it, or the range", place(s.runs, i), in.Name, v, need)
}

// place names a run for people.
func place(runs dataset.Runs, i int) string {
	if i < len(runs.Lines) {
		return fmt.Sprintf("line %d", runs.Lines[i])
	}
	return fmt.Sprintf("run %d", i+1)
}
