package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/table"
)

func TestLossMatrixIsReadByItsLabels(t *testing.T) {
	for _, c := range []struct{ text, classes, refusal string }{
		{"true,no,yes\nno,0,1\nyes,19,-2\n", "no yes", ""},
		{",yes,no\nyes,-2,19\nno,1,0\n", "no yes", ""},
		{"true;0.0;1.0\n1.0;19;-2\n0.0;0;1\n", "0 1", ""},
		{"true;NO;Yes\nno;0;1,0\nyes;19,0;-2\n", "no yes", ""},
		{"true,2,1\n1,$1,$0\n2,-$2,$19\n", "1 2", ""},
		{"true,no,yes\nno,0,high\nyes,1,low\n", "no yes", `is "high"`},
		{"no,yes\n0,1\n19,0\n", "no yes", "first column"},
		{"true,no,yes\nno,0,1\n", "no yes", `"yes" has no row`},
		{"true,no,yes\nno,0,1\nno,0,1\n", "no yes", "more than one row"},
		{"true,no,yse\nno,0,1\nyes,1,0\n", "no yes", `"yse" is not a class`},
		{"true,no,yes\nno,0,\nyes,1,0\n", "no yes", `deciding "yes" for a true "no"`},
	} {
		file, err := table.Read(t.Context(), strings.NewReader(c.text), "loss.csv", table.Options{Header: "yes"})
		if err != nil {
			t.Fatal(err)
		}
		switch loss, err := lossMatrix(file, strings.Fields(c.classes)); {
		case c.refusal != "":
			if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%q: got %v, want an error with %s", c.text, err, c.refusal)
			}
		case err != nil || !slices.Equal(loss.RawMatrix().Data, []float64{0, 1, 19, -2}):
			t.Errorf("%q: got %v, error %v", c.text, loss, err)
		}
	}
}
