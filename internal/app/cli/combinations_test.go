package cli

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

var turn = flag.Int("turn", 0, "which mean and tuning each combination gets; the turns from 0 to 23 give it every pair")

// cell is one combination. An empty field is a flag left out.
type cell struct {
	target, likelihood, engine, shape, mean, tune string
}

const (
	smooth = "--kernel matern32"
	line   = "--basis linear"
)

var (
	observations = []cell{
		{target: "number"}, {target: "number", likelihood: "gaussian"}, {target: "count", likelihood: "poisson"},
		{target: "two"}, {target: "two", likelihood: "logistic"}, {target: "two", likelihood: "probit"}, {target: "two", likelihood: "softmax"},
		{target: "three"}, {target: "three", likelihood: "logistic"}, {target: "three", likelihood: "probit"}, {target: "three", likelihood: "softmax"},
		{target: "count", likelihood: "negbin"},
	}
	engines = []string{
		"auto", "exact", "weights", "least-squares", "statespace", "sparse(inducing=8)", "vecchia(neighbors=5)",
		"laplace", "ep", "one-vs-rest", "calibrated", "generative",
	}
	shapes  = []string{"", smooth, line, line + " --prior flat"}
	means   = []string{"", "zero", "average", "constant", "linear", "moving-average(window=3)"}
	tunings = []string{"", "none", "evidence", "loo", "nuts"}
)

func (c cell) flags() string {
	text := "-x year -y " + c.target + " --restarts 0 " + c.shape
	if c.tune == "nuts" {
		text += " --chains 1 --draws 20"
	}
	for _, f := range [][2]string{{"likelihood", c.likelihood}, {"engine", c.engine}, {"mean", c.mean}, {"tune", c.tune}} {
		if f[1] != "" {
			text += " --" + f[0] + " " + f[1]
		}
	}
	return text
}

func engineName(engine string) string {
	name, _, _ := strings.Cut(engine, "(")
	return name
}

// cells has every likelihood with every engine and shape. The means and the
// quick tunings take turns among them.
func cells() (all []cell) {
	quick := tunings[:len(tunings)-1]
	for i, c := range observations {
		for j, engine := range engines {
			for k, shape := range shapes {
				c.engine, c.shape = engine, shape
				c.mean, c.tune = means[(i+j+k+*turn)%len(means)], quick[(i+k+j/2+*turn/len(means))%len(quick)]
				all = append(all, c)
			}
		}
	}
	// These two work in too few cells to count on their turn.
	return append(all, cell{target: "number", engine: "least-squares", shape: line + " --prior flat"}, cell{target: "three", engine: "generative"})
}

// cures does as a refusal says. The first phrase that the message has applies.
var cures = []struct {
	phrase string
	follow func(*cell)
}{
	{"with a basis, and leave the engine out", func(c *cell) { c.shape, c.engine = line, "" }},
	{"use another engine", func(c *cell) { c.engine = "exact" }},
	{"leave the engine out", func(c *cell) { c.engine = "" }},
	{"leave the mean out", func(c *cell) { c.mean = "" }},
	{"leave the tuning out", func(c *cell) { c.tune = "" }},
	{"leave the likelihood out", func(c *cell) { c.likelihood = "" }},
	{"no kernel, basis, mean or tuning; leave those out", func(c *cell) { c.shape, c.mean, c.tune = "", "", "" }},
	{"tune by the evidence", func(c *cell) { c.tune = "evidence" }},
	{"use the zero, average, constant or linear mean", func(c *cell) { c.mean = "average" }},
	{"use normal(sd=…) or ard", func(c *cell) { c.shape = line + " --prior ard" }},
	{"a Bayesian prior", func(c *cell) { c.shape, c.engine = line, "" }},
	{"use the average mean", func(c *cell) { c.mean = "average" }},
	{"fit matern32", func(c *cell) { c.shape = smooth }},
	{"two classes under the logistic or probit likelihood", func(c *cell) { c.target, c.likelihood, c.engine = "two", "logistic", "" }},
}

// elsewhere are the refusals that point to the output of another command.
var elsewhere = regexp.MustCompile(`use predict|its summary`)

// advised returns the cells that a refusal of c names.
func advised(c cell, message string) (next []cell) {
	if _, list, found := strings.Cut(message, "choose from: "); found {
		list, _, _ = strings.Cut(list, "\n")
		for _, c.engine = range strings.Split(list, ", ") {
			next = append(next, c)
		}
		return next
	}
	for _, cure := range cures {
		if strings.Contains(message, cure.phrase) {
			cure.follow(&c)
			return []cell{c}
		}
	}
	return nil
}

// grid remembers what has been tried, since many refusals lead to one cell.
type grid struct {
	session
	fits map[cell]fitted
	seen map[string]bool
}

// first reports whether these things are met together for the first time.
func (g *grid) first(things ...any) bool {
	key := fmt.Sprintln(things...)
	defer func() { g.seen[key] = true }()
	return !g.seen[key]
}

// prove fails unless the command works on the cell, or its refusals lead to
// cells on which it does.
func (g *grid) prove(command string, c cell, refusals ...string) {
	key := command + " " + c.flags()
	if refusals == nil && !g.first(key) {
		return
	}
	message := g.try(command, c)
	switch next := advised(c, message); {
	case message == "" || elsewhere.MatchString(message):
	case next == nil || slices.Contains(refusals, message):
		g.Errorf("%s is refused with no cure that works: %s, after %q", key, message, refusals)
	case g.first(command, message, c.target, c.shape):
		for _, other := range next {
			g.prove(command, other, append(slices.Clip(refusals), message)...)
		}
	}
}

func TestEveryCombinationWorksOrNamesOneThatDoes(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // so small a heap would be collected for a third of the time
	g := &grid{newSession(t, risingTables()), map[cell]fitted{}, map[string]bool{}}
	worked := map[string]bool{}
	for queue := cells(); len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		if g.prove("fit", c); g.fits[c].refusal != "" {
			continue
		}
		worked[c.engine], worked["mean "+c.mean], worked["tune "+c.tune] = true, true, true
		// What is slow runs once for each method of inference.
		method := fmt.Sprint(engineName(g.fits[c].summary["engine"].(string)), c.target == "number", c.likelihood == "softmax")
		if strings.HasPrefix(method, "laplace") {
			method += fmt.Sprint(c.shape == line) // which takes it to weight space
		}
		for _, command := range slices.Sorted(maps.Keys(checks)) {
			if !slices.Contains(slowCommands, command) || g.first(command, method) {
				g.prove(command, c)
			}
		}
		if c.tune = "nuts"; g.first(c.tune, method) {
			queue = append(queue, c)
		}
	}
	if want := len(engines) + len(means) + len(tunings); len(worked) != want {
		t.Errorf("of %d engines, means and tunings, only these ever worked: %v", want, worked)
	}
}

func TestTheCombinationsHaveEveryEngine(t *testing.T) {
	_, _, message := newSession(t, risingTables()).run("", "fit all.csv --engine qqqqqq")
	_, list, _ := strings.Cut(message, "choose from: ")
	list, _, _ = strings.Cut(list, "\n")
	var names []string
	for _, engine := range engines {
		names = append(names, engineName(engine))
	}
	if known := strings.Split(list, ", "); !slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(known))) {
		t.Errorf("the table has the engines %v, and the command has %s", names, cmp.Or(list, message))
	}
}
