package table_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/table"
)

func selected(t *testing.T, text string, s table.Selection) (dataset.Data, error) {
	t.Helper()
	read, err := table.Read(t.Context(), strings.NewReader(text), "t.csv", table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	data, _, err := read.Data(s)
	return data, err
}

func TestDroppedColumnsPlayNoPart(t *testing.T) {
	const text = "a,b,c,y,last\n1,,3,4,5\n2,inf,1,6,7\n3,2,2,5,9\n"
	data, err := selected(t, text, table.Selection{Drop: []string{"B", "5"}})
	if names := frame.Names(data.Inputs); err != nil || !slices.Equal(names, []string{"a", "c"}) || !slices.Equal(data.Y, []float64{4, 6, 5}) {
		t.Errorf("got %v for %v (%v), want a and c for all of y", names, data.Y, err)
	}
	for words, s := range map[string]table.Selection{
		`Selection.Drop: `:                          {Drop: []string{"lsat"}},
		"to Selection.Target and to Selection.Drop": {Target: "y", Drop: []string{"y"}},
		"to Selection.Inputs and to Selection.Drop": {Inputs: []string{"a"}, Drop: []string{"1"}},
		"no column is left":                         {Drop: []string{"a", "b", "c", "y"}},
	} {
		if _, err := selected(t, text, s); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%+v gave %v, want %q", s, err, words)
		}
	}
}

func TestAGroupIsLabelsAndNoInput(t *testing.T) {
	data, err := selected(t, "a,y,site\n1,4,7\n2,6,\n3,5,x\n4,2,7\n", table.Selection{Group: "site", Gaps: true})
	if err != nil || len(data.Inputs) != 1 || !slices.Equal(data.Y, []float64{4, 5, 2}) || !slices.Equal(data.Groups, []string{"7", "x", "7"}) {
		t.Errorf("got %+v (%v)", data, err)
	}
}
