package cli

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// complete returns what is offered for the last word, without the directive. The line's words are parted by semicolons.
func (s session) complete(line string) []string {
	s.Helper()
	var out bytes.Buffer
	stdin := strings.NewReader("a,b\n1,2\n")
	if Run(s.Context(), strings.Split("__complete;"+line, ";"), stdin, &out, new(bytes.Buffer)); stdin.Len() != int(stdin.Size()) {
		s.Errorf("%s read standard input", line)
	}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	return lines[:len(lines)-1]
}

func TestCompletionOffersColumns(t *testing.T) {
	s := newSession(t, map[string]string{
		"d.csv":      "Lab book\n\nheat;line;yield;cost\n1;A;2;1\n2;B;3;4\n3;A;5;2\n4;B;4;6\n",
		"header.csv": "heat,yield\n",
		"long.csv":   "a,b\n" + strings.Repeat("1,2\n", 5000) + "1,2,3,\"\n",
		"odd.csv":    "a\x1b[2J,\u202eb,$(touch x)1,$(touch x)2,T (°C)\n1,2,3,4,5\n",
	})
	s.text("fit d.csv -y yield,cost -o both")
	s.text("forecast d.csv --by line -x heat -y yield --horizon 1 --save many")
	for line, want := range map[string][]string{
		"fit;d.csv;-y;":                             {"cost", "heat", "line", "yield"},
		"fit;d.csv;-x;heat,":                        {"heat,cost", "heat,line", "heat,yield"},
		"fit;d.csv;--drop=cost,l":                   {"cost,line"},
		"fit;d.csv;--header;no;--skip;3;-y;column4": {"column4"},
		"cv;d.csv;--group;l":                        {"line"},
		"suggest;header.csv;--vary;h":               {"heat="},
		"suggest;d.csv;--maximize=y":                {"yield"},
		"fit;long.csv;-y;":                          {"a", "b"},
		"predict;both;-y;":                          {"cost", "yield"},
		"predict;both;--grid;":                      {"heat=", "line="},
		"predict;both;--grid;line=A|":               {"_activeHelp_ line=A|A", "_activeHelp_ line=A|B"},
		"plot;many;-x;":                             {"heat", "line"},
		"fit;-;-y;":                                 nil,
		"fit;absent;-y;":                            nil,
		"fit;-y;":                                   nil,
		"update;":                                   nil, // and so files
		"fit;odd.csv;-y;":                           {"$(touch x)1", "$(touch x)2", "T (°C)", "a [2J"},
		"fit;odd.csv;-y;$":                          {"$(touch x)"},
		"fit;odd.csv;-y;$(touch x)":                 {"_activeHelp_ $(touch x)1", "_activeHelp_ $(touch x)2"},
		"forecast;d.csv;--aggregate;":               {"sum", "mean", "count", "last"},
		"predict;both;d.csv;--header;":              {"yes", "no"},
	} {
		if got := s.complete(line); !slices.Equal(got, want) {
			t.Errorf("%s offers %q, want %q", line, got, want)
		}
	}
	for _, command := range (&app{}).rootCommand().Commands() {
		command.Flags().VisitAll(func(f *pflag.Flag) {
			if value, _ := pflag.UnquoteUsage(f); strings.HasPrefix(value, "column") && !slices.Equal(s.complete(command.Name()+";d.csv;--"+f.Name+"=h"), []string{"heat"}) {
				t.Errorf("%s --%s offers no column", command.Name(), f.Name)
			}
		})
	}
}

func TestCompletionLeavesAFileThatIsStandardInput(t *testing.T) {
	newSession(t, map[string]string{"d.csv": sixRows})
	stdin, err := os.Open("d.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer stdin.Close()
	var out bytes.Buffer
	if Run(t.Context(), []string{"__complete", "fit", "d.csv", "-y", ""}, stdin, &out, new(bytes.Buffer)); out.String() != ":4\n" {
		t.Errorf("got %q", &out)
	}
}
