package screen

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// idle has a category, a column of two values, a constant one, and numbers that share a factor.
func idle(rows, inputs int, random *rand.Rand) frame.Frame {
	x, described := frame.NewPoints(rows, inputs), make([]dataset.Column, inputs)
	described[0].Levels = []string{"a", "b", "c"}
	for i := range rows {
		factor := random.NormFloat64() / 4
		x[0][i], x[1][i] = float64(random.IntN(3)), float64(random.IntN(2))
		for _, column := range x[3:] {
			column[i] = factor + random.ExpFloat64()
		}
	}
	return frame.New(x, described)
}

func noise(rows int, random *rand.Rand) []float64 {
	y := make([]float64, rows)
	for i := range y {
		y[i] = random.NormFloat64()
	}
	return y
}

func TestNoiseSeldomPasses(t *testing.T) {
	const draws = 200
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][2]int{{40, 100}, {100, 40}} {
		table := newTable(t.Context(), idle(shape[0], shape[1], random))
		var passed int
		var joint []float64
		for range draws {
			misses := [][]float64{noise(shape[0], random)}
			singles := table.singles(t.Context(), misses, nil)
			if below(singles, chance/float64(shape[1])) != nil || table.pairs(t.Context(), misses, singles, nil) != nil {
				passed++
			}
			joint = append(joint, table.jointScore(t.Context(), misses, nil))
		}
		if mean, sd := stat.MeanStdDev(joint, nil); passed > 3*chance*draws || mean < -0.25 || mean > 0.25 || sd < 0.8 || sd > 1.2 {
			t.Errorf("%v: %d passed, and the joint score is %.2f ± %.2f", shape, passed, mean, sd)
		}
	}
}

func TestACategoryIsFoundWhateverTheOrderOfItsLevels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	f, left := idle(60, 100, random), noise(60, random)
	found, complete, err := Inputs(t.Context(), f, func(inputs []int) ([][]float64, error) {
		misses := slices.Clone(left)
		for i, level := range f.X[0] {
			if level == 1 && !slices.Contains(inputs, 0) {
				misses[i] += 3
			}
		}
		return [][]float64{misses}, nil
	})
	if !slices.Equal(found, []int{0}) || !complete || err != nil {
		t.Errorf("found %v, complete %v, %v", found, complete, err)
	}
}

func TestAProductIsFoundWhereverItsInputsRank(t *testing.T) {
	const rows, inputs = 150, tileInputs + blockInputs + 5
	random := rand.New(rand.NewPCG(1, 2))
	table, inOrder := newTable(t.Context(), idle(rows, inputs, random)), make([]float64, inputs)
	for _, want := range [][]int{{3, 4}, {blockInputs - 1, blockInputs}, {5, tileInputs}, {5, tileInputs + 1}, {inputs - 2, inputs - 1}} {
		misses := noise(rows, random)
		for i := range misses {
			misses[i] += 2 * table.At(want[0], i) * table.At(want[1], i)
		}
		if got := table.pairs(t.Context(), [][]float64{misses}, inOrder, nil); !slices.Equal(got, want) {
			t.Errorf("found %v, want %v", got, want)
		}
		if got := table.pairs(t.Context(), [][]float64{misses}, inOrder, want[1:]); !slices.Equal(got, want[:1]) {
			t.Errorf("beside %v found %v, want %v", want[1:], got, want[:1])
		}
	}
}
