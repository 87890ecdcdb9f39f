package cli

import (
	"bytes"
	"compress/gzip"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/ockham-gp/ockham/internal/app/cmdline"
)

func TestHelpFitsAScreenAndReachesEveryFlag(t *testing.T) {
	s := newSession(t, nil)
	top := s.text("--help")
	if !regexp.MustCompile(`(?s)Predict.*\n  predict .*Forecast.*\n  forecast .*Suggest.*\n  suggest .*\n  show `).MatchString(top) || s.text("") != top {
		t.Errorf("the jobs do not come first in:\n%s", top)
	}
	for _, command := range (&app{}).rootCommand().Commands() {
		name := command.Name()
		brief, whole := s.text(name+" --help"), s.text("help "+name)
		if lines := strings.Count(brief, "\n"); lines > 30 && slices.Contains([]string{"fit", "predict", "forecast", "suggest"}, name) {
			t.Errorf("the help of %s has %d lines", name, lines)
		}
		command.Flags().VisitAll(func(f *pflag.Flag) {
			named, explained := regexp.MustCompile(`--`+f.Name+`[\s[]`), regexp.MustCompile(`(?m)^  (-., )?--`+f.Name+`\S*( \S+)?  +\S`)
			if !f.Hidden && (!named.MatchString(brief) || !explained.MatchString(whole)) {
				t.Errorf("the help of %s lacks --%s", name, f.Name)
			}
			if f.Value.Type() != "bool" && !strings.Contains(f.Usage, "`") {
				t.Errorf("%s --%s has no word for its value", name, f.Name)
			}
		})
		for line := range strings.Lines(brief) {
			if utf8.RuneCountInString(line) > 81 && slices.Contains([]string{"fit", "predict", "forecast", "suggest"}, name) || !strings.Contains(top, "\n  "+name+" ") {
				t.Errorf("%s is not listed, or has the long line %q", name, line)
			}
		}
	}
}

func TestASlipIsToldItsNearestCure(t *testing.T) {
	s := newSession(t, map[string]string{"n.csv": sixRows})
	for line, want := range map[string]string{
		"fit n.csv --kernl rbf":         `unknown flag: --kernl; did you mean "--kernel"?`,
		"fit n.csv -kernel rbf":         `unknown flag: -kernel; did you mean "--kernel"?`,
		"fit n.csv -output=m":           `unknown flag: -output; did you mean "--output"?`,
		"forecast n.csv -horizon 3":     `unknown flag: -horizon; did you mean "--horizon"?`,
		"fit n.csv --y y":               `unknown flag: --y; did you mean "-y"?`,
		"fit n.csv -Y y":                `unknown flag: -Y; did you mean "-y"?`,
		"fit n.csv --totals all":        "unknown flag: --totals; it is for forecast",
		"fit n.csv --zebra":             "unknown flag: --zebra; the help lists those that there are",
		"fit n.csv -5":                  "unknown flag: -5; a negative number belongs straight after its flag",
		"fit n.csv --seed -1":           `--seed is "-1"; give a whole number, 0 or more`,
		"fit n.csv --classify=maybe":    `--classify is "maybe"; it takes no value, so give the flag alone`,
		"fit n.csv -o":                  "--output needs a value: save the model to this file",
		"forcast n.csv --horizon 3":     `unknown command "forcast"; did you mean "forecast"?`,
		"train n.csv":                   `unknown command "train"; did you mean "fit"?`,
		"help sugest":                   `unknown command "sugest"; did you mean "suggest"?`,
		"n.csv":                         `unknown command "n.csv"; start with one such as fit, predict, forecast`,
		"update m n.csv":                "-o is missing; the form is: ockham update MODEL DATA -o MODEL2 [flags]",
		"forecast n.csv --horizon soon": `--horizon is "soon"; give a whole number of steps, or a length of time such as 1y, 2q, 3mo, 6w, 30d, 12h or 90min`,
	} {
		if status, _, stderr := s.run("", line); status != cmdline.ExitUsage || !strings.HasPrefix(stderr, "ockham: "+want+"\n") {
			t.Errorf("%s exited %d with %q, want %q", line, status, stderr, want)
		}
	}
	if _, _, stderr := s.run("", "fit n.cvs"); !strings.Contains(stderr, `there is no such file; did you mean "n.csv"?`) {
		t.Errorf("got %q", stderr)
	}
}

// goWording is what Go, its libraries and cobra say, and the names of the library's own types and fields.
var goWording = regexp.MustCompile(`strconv|invalid (syntax|argument|character)|out of range|no such file or|EOF|\b(json|zip|flate|gzip|xml|mat|thrift): |magic|context |arg\(s\)|flag\(s\)|` +
	`parse error|\b(open|stat) \S+: |is a directory|%!|\bnil\b|\[\]|\["|\b(float64|u?int64)\b|\b[A-Z][a-z]+(\.[A-Z][a-z]|[A-Z][a-z]+\b)|in Go\b`)

// soundLines has a quick one for each command, which the tests spoil.
var soundLines = map[string]string{
	"fit": "n.csv", "predict": "m n.csv", "forecast": "s.csv --horizon 1", "anomalies": "s.csv", "update": "m n.csv -o out",
	"suggest": "few.csv --minimize", "show": "m", "effects": "m", "plot": "m -o p.svg", "report": "m -o r.html", "components": "m n.csv",
	"weights": "m --count 1", "sample": "m", "surface": "m basis.scale=1:2 noise=1:2", "score": "m n.csv", "cv": "n.csv --folds 2",
	"compare": "n.csv --basis linear --kernel rbf", "path": "n.csv --prior ridge", "demo": "nothing",
}

func spoiledSession(t *testing.T) (s session, try func(args ...string)) {
	s = newSession(t, map[string]string{
		"n.csv": sixRows, "few.csv": "x,y\n1,1\n2,3\n", "k.csv": "k,x,y\na,1,1\na,2,3\na,3,2\n",
		"s.csv": "month,y\n2024-01,1\n2024-02,3\n2024-03,2\n2024-04,5\n2024-05,4\n",
	})
	s.text("fit n.csv --basis linear -o m")
	return s, func(args ...string) {
		var said strings.Builder
		status := Run(t.Context(), args, strings.NewReader(""), new(bytes.Buffer), &said)
		if found := goWording.FindString(said.String()); found != "" || status != 0 && !strings.Contains(said.String(), "ockham: ") {
			t.Errorf("%q exited %d, with %q in: %s", args, status, found, &said)
		}
	}
}

func TestNoBadValueGetsGosWording(t *testing.T) {
	_, try := spoiledSession(t)
	tried := map[string]bool{}
	for _, command := range (&app{}).rootCommand().Commands() {
		sound := strings.Fields(command.Name() + " " + soundLines[command.Name()])
		if len(sound) == 1 {
			t.Errorf("%s has no sound line", command.Name())
		}
		command.Flags().VisitAll(func(f *pflag.Flag) {
			line := slices.Clone(sound)
			if i := slices.IndexFunc(line, func(word string) bool { return word == "--"+f.Name || word == "-"+f.Shorthand }); i > 0 && f.NoOptDefVal == "" {
				line = slices.Delete(line, i, i+2)
			}
			values := []string{`a/"b`, "-1", "1e999", "99999999999999999999"}
			if tried[f.Usage] || slices.Contains([]string{"output", "save", "missing", "title"}, f.Name) { // to save time
				values = values[:1]
			}
			tried[f.Usage] = true
			for _, value := range values {
				try(append(line, "--"+f.Name+"="+value)...)
			}
			if f.NoOptDefVal == "" {
				try(append(line, "--"+f.Name)...)
			}
		})
	}
}

func TestNoBadFileGetsGosWording(t *testing.T) {
	s, try := spoiledSession(t)
	s.text("forecast k.csv --by k --horizon 1 --save many")
	s.text("predict m n.csv -o p.parquet")
	model, _ := os.ReadFile("m")
	parquet, _ := os.ReadFile("p.parquet")
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(sixRows))
	_ = w.Close()
	files := []string{"absent", ".", "n.csv/x", "-", "m", "many", "n.csv"}
	for name, content := range map[string][]byte{
		"empty": nil, "binary": make([]byte, 64), "cut.model": model[:len(model)/2], "garbled.model": bytes.Replace(model, []byte(`":`), []byte(`"?`), 1),
		"cut.gz": packed.Bytes()[:20], "cut.xlsx": []byte("PK\x03\x04 and no more"), "cut.parquet": parquet[:len(parquet)/2], "locked": []byte(sixRows),
	} {
		if files = append(files, name); os.WriteFile(name, content, 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
	_ = os.Chmod("locked", 0)
	for name, line := range soundLines {
		sound := strings.Fields(name + " " + line)
		try(name)
		try(append(sound, "a", "b", "c")...)
		for i, word := range sound {
			for _, file := range files {
				if (word == "m" || strings.HasSuffix(word, ".csv")) && file != word {
					try(slices.Replace(slices.Clone(sound), i, i+1, file)...)
				}
			}
		}
	}
	for _, file := range files {
		try("forecast", "s.csv", "--horizon", "1", "--events", file)
		try("predict", "m", "n.csv", "--loss", file)
	}
	try("predict", "n.csv", "m")
}
