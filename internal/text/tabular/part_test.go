package tabular_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

var lenient = tabular.Layout{Inputs: []dataset.Column{{Name: "x"}}, Target: "y", Lenient: true}

// listPart prints every row of a part with its line, in blocks of one.
func listPart(t *testing.T, text string, o tabular.Options, part tabular.Part) (rows []string, err error) {
	s, err := tabular.NewStream(t.Context(), strings.NewReader(text), "f.csv", o, lenient)
	if err == nil {
		err = s.Narrow(part, strings.NewReader(text[part.Offset:]))
	}
	for err == nil {
		var b *tabular.Block
		if b, err = s.Next(1); err == nil {
			rows = append(rows, fmt.Sprintf("%v %q %v %v %v", b.Lines, b.Cells, b.Complete, b.Data.Y, b.Bad))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return rows, err
}

func TestPartsGiveWhatTheWholeFileDoes(t *testing.T) {
	odd := []string{
		"1,\"two\n3,rows,4\n5,inside\",6", `7,"a ""quote""",8`, `9,"never closed,10`, "11,5\" disk,12", "13,short", "14,a,15,long",
		"typo,a,16", ",a,17", ",,", "", "# a comment", "x,note,y", "Some prose between rows", "18,caf\xe9,19",
	}
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		var o tabular.Options
		lines := []string{"x,note,y"}
		if seed%2 == 0 {
			o.Skip, lines = 1, []string{`"skip me`, "A title", "x,note,y"}
		}
		for i := range 1800 {
			if lines = append(lines, fmt.Sprintf("%d,n,%d", i, random.IntN(100))); i > 20 && random.IntN(12) == 0 {
				lines = append(lines, odd[random.IntN(len(odd))])
			}
		}
		lines = append(lines, "20,\"closes\nall\",21", "22,n,23", "", "Source: a footer")
		text := []string{"", "\ufeff"}[seed/4] + strings.Join(lines, []string{"\n", "\r\n", "\r"}[seed%3])
		want, err := listPart(t, text, o, tabular.Part{})
		if err != nil {
			t.Fatal(err)
		}
		parts, err := tabular.Cut(t.Context(), strings.NewReader(text), "f.csv", o, 600+random.Int64N(600))
		if err != nil || len(parts) < 5 {
			t.Fatalf("seed %d: got %d parts, %v", seed, len(parts), err)
		}
		var got []string
		for _, part := range parts {
			rows, err := listPart(t, text, o, part)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, rows...)
		}
		if !slices.Equal(got, want) {
			t.Errorf("seed %d: the parts give %d rows, which differ from the file's %d", seed, len(got), len(want))
		}
	}
}

func TestLenientStreamSetsRowsAside(t *testing.T) {
	rows, err := listPart(t, "x,y\n1,2\n3,4\n5\n\"6,7\n8,9\n1o,11\n12,\n13,14\n", tabular.Options{}, tabular.Part{})
	want := []string{"[2] ", "[3] ", "{4 5 line 4 has 1 field", `{5 "6,7 line 5 opens a quote`, `[6] [["8" "9"]] [true] [9]`, `line 7, column "x"`, "[false]", "[9] "}
	if err != nil || !slices.EqualFunc(rows, want, strings.Contains) {
		t.Errorf("got %q, %v", rows, err)
	}
}

func TestCutLeavesWholeWhatItCannotEnter(t *testing.T) {
	for _, text := range []string{packed("x,y\n" + strings.Repeat("1,2\n", 5000)), "x,y\n1,2\n"} {
		if parts, err := tabular.Cut(t.Context(), strings.NewReader(text), "f", tabular.Options{}, 20); err != nil || !slices.Equal(parts, []tabular.Part{{}}) {
			t.Errorf("got %v, %v", parts, err)
		}
	}
}

func TestPartOfAShortenedFile(t *testing.T) {
	_, err := listPart(t, "x,y\n1,2\n3,4\n", tabular.Options{}, tabular.Part{Offset: 8, Size: 40, Line: 2})
	if err == nil || !strings.Contains(err.Error(), "shorter") {
		t.Errorf("got %v", err)
	}
}

func TestLenientSampleLeavesOutBadRows(t *testing.T) {
	s, err := tabular.NewStream(t.Context(), strings.NewReader(";day;sd;y\n1;2024-01-01;1;1,5\n"), "f.csv", tabular.Options{}, tabular.Layout{Lenient: true})
	if err != nil {
		t.Fatal(err)
	}
	sample, err := s.Table([][]string{
		{"1", "2024-01-01", "1", "1,5"}, {"2", "2024-02-30", "1", "2"}, {"3", "soon", "1", "3"},
		{"4", "2024-01-04", "-1", "4"}, {"5", "2024-01-05", "1", "five"}, {"6", "2024-01-06", "1", "6,5"},
	})
	if err != nil {
		t.Fatal(err)
	}
	data, _, err := sample.Data(tabular.Selection{NoiseColumn: "sd"})
	if err != nil || len(data.Inputs) != 1 || !slices.Equal(data.Y, []float64{1.5, 6.5}) {
		t.Errorf("got %v from %v, %v", data.Y, data.Inputs, err)
	}
	if _, err := s.Table([][]string{{"1"}}); err == nil {
		t.Error("a row of the wrong width was accepted")
	}
}
