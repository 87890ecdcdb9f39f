package dataset_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
)

func ExampleData_AddCategory() {
	flats := dataset.Data{Target: "rent", Y: []float64{900, 640, 1200}}
	if err := errors.Join(flats.AddNumbers("area", []float64{61, math.NaN(), 80}), flats.AddCategory("district", []string{"west", "east", ""})); err != nil {
		log.Fatal(err)
	}
	fmt.Println(flats.Inputs[1].Levels, mat.Col(nil, 1, flats.X))
	// Output: [east west] [1 0 NaN]
}

func TestAddingRefusesWhatDoesNotFitAndSparesCopies(t *testing.T) {
	var d dataset.Data
	if err := d.AddNumbers("a", []float64{1, 2}); err != nil {
		t.Fatal(err)
	}
	old, unnamed := d, dataset.Data{X: d.X}
	for words, err := range map[string]error{
		"no values": d.AddCategory("b", nil), "3 values for 2 rows": d.AddNumbers("b", []float64{1, 2, 3}),
		"taken": d.AddNumbers("A", []float64{1, 2}), "describes 0": unnamed.AddNumbers("b", []float64{1, 2}),
	} {
		if !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	if err := d.AddNumbers("b", []float64{3, 4}); err != nil || !mat.Equal(d.X, mat.NewDense(2, 2, []float64{1, 3, 2, 4})) || !mat.Equal(old.X, mat.NewVecDense(2, []float64{1, 2})) {
		t.Errorf("got %v after %v: %v", d.X, old.X, err)
	}
}
