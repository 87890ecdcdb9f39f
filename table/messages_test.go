package table_test

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/text/tabular"
	"github.com/ockham-gp/ockham/table"
)

func series(ctx context.Context, text string, o table.Options, s table.Selection) (string, error) {
	file, err := table.Read(ctx, strings.NewReader(text), "f", o)
	if err != nil {
		return err.Error(), err
	}
	_, notes, _, err := file.Series(s)
	return fmt.Sprint(notes, err), err
}

func TestMessagesNameTheFieldOrTheFlag(t *testing.T) {
	const sound = "x,y\n1,2\n3,4\n"
	for _, c := range []struct {
		text, field, flag string
		o                 table.Options
		s                 table.Selection
	}{
		{text: sound, o: table.Options{Separator: "-y"}, field: `Options.Separator "-y" is`, flag: `--separator "-y" is`},
		{text: "x;y\n1;1,234\n", field: `Options.Decimal = "point" or`, flag: "--decimal point or"},
		{text: "1,2\n3,5\n", field: `Options.Header = "yes"`, flag: "--header yes"},
		{text: "a,b\n" + sound, field: "Options.Skip = 1 ", flag: "--skip 1 "},
		{text: sound, o: table.Options{Sheet: "1"}, field: "Options.Sheet is", flag: "--sheet is"},
		{text: "d,y\n01/02/2024,1\n", field: `Options.DateFormat = "dmy"`, flag: "--date-format dmy"},
		{text: sound + "5,inf\n", field: "Options.Missing", flag: "--missing"},
		{text: sound + "5,--skip\n", field: "Selection.Classify", flag: "give --classify"},
		{text: sound + "z,5\n", field: "Selection.Categorical", flag: "--categorical"},
		{text: "id,x,y\n1,1,2\n2,3,4\n", field: "Selection.Inputs includes", flag: "-x includes"},
		{text: sound, s: table.Selection{NoiseColumn: "sd"}, field: "Selection.NoiseColumn: ", flag: "--noise-column: "},
		{
			text:  "d,x,-y Selection.Target\n2024-01-01,1,2\n2024-01-02,3,4\n",
			field: "forecasting -y Selection.Target from d alone; Selection.Target picks", flag: "forecasting -y Selection.Target from d alone; -y picks",
		},
	} {
		for want, ctx := range map[string]context.Context{c.field: t.Context(), c.flag: tabular.WithFlags(t.Context())} {
			if got, _ := series(ctx, c.text, c.o, c.s); !strings.Contains(got, want) {
				t.Errorf("%q lacks %q", got, want)
			}
		}
	}
}

func TestNoMessageSpellsOutAFlag(t *testing.T) {
	own, _ := filepath.Glob("*.go")
	inner, _ := filepath.Glob("../internal/text/tabular/*.go")
	flag, exempt := regexp.MustCompile(`--[a-z]|[ "]-[xy]\b`), 0
	for _, name := range append(own, inner...) {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); !ok || !flag.MatchString(literal.Value) {
				continue
			} else if filepath.Base(name) != "messages.go" {
				t.Errorf("%s: %s names a flag", name, literal.Value)
			}
			exempt++
		}
	}
	if exempt == 0 {
		t.Error("the list of flags was not found")
	}
}

func TestErrorsHaveAKindAndAColumn(t *testing.T) {
	const sound = "x,y\n1,2\n3,4\n"
	failure := func(_ any, err error) error { return err }
	read := func(text string, o table.Options, s table.Selection) error {
		return failure(series(t.Context(), text, o, s))
	}
	plain := func(text string) error { return read(text, table.Options{}, table.Selection{}) }
	stream := func(text string) error {
		s, err := table.NewStream(t.Context(), strings.NewReader(text), "f", table.Options{}, table.Layout{Inputs: []dataset.Column{{Name: "x"}}, NoiseColumn: "sd"})
		if err != nil {
			return err
		}
		return failure(s.Next(10))
	}
	for _, c := range []struct {
		err, kind error
		column    string
	}{
		{table.Options{Header: "maybe"}.Validate(), ockham.ErrBadModel, ""},
		{read(sound, table.Options{Skip: -1}, table.Selection{}), ockham.ErrBadModel, ""},
		{read(sound, table.Options{}, table.Selection{Target: "z"}), ockham.ErrBadModel, ""},
		{read(sound, table.Options{}, table.Selection{Target: "y", Inputs: []string{"y"}}), ockham.ErrBadModel, ""},
		{plain(strings.Repeat("1,", 20_000) + "1\n"), ockham.ErrTooLarge, ""},
		{plain(sound + strings.Repeat("1", 5<<20)), ockham.ErrTooLarge, ""},
		{plain(sound + "5,6,7\n8,9\n"), ockham.ErrBadData, ""},
		{plain(sound + "5,six\n"), ockham.ErrBadData, "y"},
		{plain("d,y\n2024-02-30,1\n"), ockham.ErrBadData, "d"},
		{stream("w,y\n1,2\n"), ockham.ErrBadData, "x"},
		{stream("x,sd\n1,-2\n"), ockham.ErrBadData, "sd"},
	} {
		e, ok := errors.AsType[ockham.Error](c.err)
		if !ok || !errors.Is(e.Kind(), c.kind) {
			t.Errorf("%v is not %v", c.err, c.kind)
		} else if _, column := e.Place(); column != c.column {
			t.Errorf("%v is placed in column %q, not %q", c.err, column, c.column)
		}
	}
}
