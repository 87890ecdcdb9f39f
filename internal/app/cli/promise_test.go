package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/ockham-gp/ockham/internal/base/promise"
)

// repository is absolute, because sessions change the working folder.
var repository, _ = filepath.Abs("../../..")

func TestTheCommandIsAsPromised(t *testing.T) {
	var current []string
	for _, command := range (&app{}).rootCommand().Commands() {
		current = append(current, command.Name())
		record := func(f *pflag.Flag) {
			if f.Hidden {
				return
			}
			current = append(current, fmt.Sprintf("%s --%s %s", command.Name(), f.Name, f.Value.Type()))
			if f.Shorthand != "" {
				current = append(current, fmt.Sprintf("%s -%s is --%s", command.Name(), f.Shorthand, f.Name))
			}
		}
		command.LocalFlags().VisitAll(record)
		command.InheritedFlags().VisitAll(record)
	}
	s := newSession(t, map[string]string{"n.csv": "x,y\n1,1\n2,3\n3,2\n4,5\n5,4\n6,7\n", "two.csv": "x,A,B\n1,1,\n2,3,1\n3,2,0\n", "c.csv": "x,y\n1,a\n2,a\n3,b\n4,b\n"})
	s.text("fit n.csv --kernel rbf+linear -o numbers")
	s.text("fit n.csv --basis linear -o line")
	s.text("fit c.csv -o classes")
	s.text("fit two.csv -y A,B -o two")
	for _, line := range []string{
		"predict numbers n.csv --slopes", "predict numbers n.csv --quantiles 0.1 --above 1 --below 1", "predict classes c.csv", "anomalies numbers", "forecast numbers --horizon 1", "forecast numbers --horizon 2 --totals all", "sample numbers --count 1",
		"predict two --grid x=1",
		"surface numbers rbf.length noise", "components numbers", "effects numbers", "weights line --count 1", "path n.csv --basis linear --prior ridge",
		"suggest n.csv --minimize --vary x=0:9",
	} {
		for _, field := range s.csv(line)[0] {
			current = append(current, line+" prints "+field)
		}
	}
	promise.Check(t, filepath.Join(repository, "api/command.txt"), current)
}

var (
	shellBlock = regexp.MustCompile("(?s)```sh\r?\n(.*?)```")
	shellWord  = regexp.MustCompile(`"[^"]*"|'[^']*'|#.*|\S+`)

	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	localLink   = regexp.MustCompile(`\]\(([^:#)]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func manualPages() []string {
	pages, _ := filepath.Glob(filepath.Join(repository, "docs/*.md"))
	return append(pages, filepath.Join(repository, "README.md"))
}

func TestTheManualsLinksHold(t *testing.T) {
	prose := func(page string) string {
		text, _ := os.ReadFile(page) // a page that is missing has no headings
		return codeBlock.ReplaceAllString(string(text), "")
	}
	for _, page := range manualPages() {
		for _, link := range localLink.FindAllStringSubmatch(prose(page), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			named := func(h []string) bool { // as GitHub spells a heading's anchor
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(prose(target), -1), named) {
				t.Errorf("%s: the link %s leads nowhere", filepath.Base(page), link[0][1:])
			}
		}
	}
}

// TestTheManualsCommandsRun runs each page's ockham commands in order, in a
// folder that has the example data where a clone has it.
func TestTheManualsCommandsRun(t *testing.T) {
	ran := 0
	for _, page := range manualPages() {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Chdir(t.TempDir())
			text, err := os.ReadFile(page)
			if err == nil {
				err = os.CopyFS("examples", os.DirFS(filepath.Join(repository, "examples")))
			}
			if err != nil {
				t.Fatal(err)
			}
			for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
				for line := range strings.Lines(strings.NewReplacer("\\\n", "", " && ", "\n").Replace(block[1])) {
					var args []string
					for _, word := range shellWord.FindAllString(line, -1) {
						if word[0] != '#' {
							args = append(args, strings.Trim(word, `"'`))
						}
					}
					if len(args) == 0 || args[0] != "ockham" {
						continue
					}
					var said strings.Builder
					if ran++; Run(t.Context(), args[1:], strings.NewReader(""), &said, &said) != 0 {
						t.Errorf("%s\n%s", line, &said)
					}
				}
			}
		})
	}
	if ran == 0 {
		t.Error("the manual has no commands")
	}
}

func TestDemos(t *testing.T) {
	s := newSession(t, nil)
	if rows := s.csv("demo"); len(rows) != 13 || rows[1][0] != "1961-01" {
		t.Errorf("got %q, want the months of 1961", rows)
	}
	s.near(s.json("demo classification")["rows"], 105)
}
