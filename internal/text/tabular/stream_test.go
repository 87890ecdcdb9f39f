package tabular_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// stream prints each row's digest, or a dash if it is incomplete.
func stream(text string, l tabular.Layout) (got string, notes []string, err error) {
	s, err := tabular.NewStream(tabular.WithFlags(context.Background()), strings.NewReader(text), "new.csv", tabular.Options{}, l)
	if err != nil {
		return "", nil, err
	}
	for {
		b, err := s.Next(1)
		switch {
		case errors.Is(err, io.EOF):
			return got, s.Notes(), nil
		case err != nil:
			return "", nil, err
		case b.Complete[0]:
			_, row, _ := strings.Cut(digest(b.Data), "|")
			got += row
		default:
			got += "-"
		}
	}
}

func TestStream(t *testing.T) {
	const (
		mixed    = "size,kind,y\n1,a,1\n2,b,2\n"
		single   = "x,y\n1,1\n2,2\n"
		dayFirst = "t,y\n30/01/2024,1\n02/02/2024,2\n"
		ends     = "t,y\n2023-03-31,1\n2023-06-30,2\n"
		split    = "d,t,y\n2024-01-01,10:00,1\n2024-01-01,11:00,2\n"
	)
	for name, c := range map[string]struct{ train, text, target, want, says string }{
		"any order":        {mixed, "note,KIND,size\nhi,b,5\n", "", "5 b>", ""},
		"with target":      {mixed, "y,kind,size\n7,B,5\n,a,6\n", "y", "5 b>7-", "1 of 2 rows"},
		"unseen":           {mixed, "size,kind\n5,c\n", "", "5 (unseen)>", `never saw ("c")`},
		"empty row":        {mixed, "size,kind\n5,a\n,\n\n6,b\n,\n", "", "5 a>-6 b>", ""},
		"no header":        {mixed, "5,a\n", "", "5 a>", "by position"},
		"lost column":      {mixed, "sise,kind\n5,a\n", "", "", `rename "sise"`},
		"too few":          {mixed, "5\n6\n", "", "", "needs 2"},
		"trained nameless": {"1,5,9\n2,4,8\n", "a,b\n3,4\n", "", "3 4>", "by position"},
		"blank line":       {single, "x\n1\n\n3\n\n", "", "1>-3>", ""},
		"one number":       {single, "7\n", "", "7>", ""},
		"no rows":          {single, "x\n", "", "", ""},
		"decimal commas":   {single, "x\n1,5\n2,5\n", "", "1.5>2.5>", "decimal"},
		"mark in doubt":    {single, "x\n1,500\n", "", "", "--decimal"},
		"late mark":        {single, "x;z\n" + strings.Repeat("1;1\n", 1200) + "1.500;1\n", "", "", "line 1202"},
		"typo":             {single, "x\nabc\n2\n", "", "", `line 2, column "x": "abc"`},
		"typos only":       {single, "x\nabc\n", "", "", `"abc"`},
		"trained order":    {dayFirst, "t\n03/04/2024\n", "", "2024-04-03>", "as in training"},
		"order in doubt":   {ends, "t\n03/04/2024\n", "", "", "--date-format"},
		"date with time":   {split, "d\n2024-01-02 09:00\n", "", "2024-01-02T09:00:00>", ""},
		"time column":      {split, "t,d\n09:00,2024-01-02\n", "", "2024-01-02T09:00:00>", ""},
		"no time":          {split, "d\n2024-01-02\n", "", "", `no column "t"`},
		"quarter":          {ends, "t\n2024-Q1\n", "", "2024-03-31>", ""},
		"century":          {"t,y\nJan-49,1\nFeb-60,2\n", "t\nJan-44\nJan-61\n", "", "1944-01>1961-01>", ""},
	} {
		d, _, err := load(c.train, tabular.Options{}, tabular.Selection{})
		if err != nil {
			t.Fatal(name, err)
		}
		got, notes, err := stream(c.text, tabular.Layout{Inputs: d.Inputs, Target: c.target})
		said := strings.Join(notes, "\n")
		if err != nil {
			said = err.Error()
		}
		if got != c.want || !strings.Contains(said, c.says) || err != nil && c.says == "" {
			t.Errorf("%s: got %q, saying %q; want %q, saying %q", name, got, said, c.want, c.says)
		}
	}
}

func TestWriterDisarmsFormulasButNotNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "@x": "'@x", "+cmd": "'+cmd", "-1+2": "'-1+2", " =A1": "' =A1", "a;=1": `"a;=1"`,
		"-3.5": "-3.5", "+2": "+2", "-1e5": "-1e5", "-3,5": `"-3,5"`, "-": "-", `a"b`: `"a""b"`, "": `""`,
	} {
		var out strings.Builder
		w := tabular.NewWriter(&out)
		w.Text(text)
		w.EndRow()
		if err := w.Flush(); err != nil || out.String() != want+"\n" {
			t.Errorf("%q: got %q, %v; want %q", text, out.String(), err, want)
		}
	}
}
