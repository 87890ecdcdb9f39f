package cli

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const trainingRows, heldRows = 18, 2

// risingTables has targets that all rise with the year, so that any sound model
// of them must. The last rows of all.csv, which a fit holds out, are held.csv.
func risingTables() map[string]string {
	const header = "year,number,count,two,three\n"
	var rows []string
	for i := range trainingRows + heldRows {
		wobble := math.Sin(float64(i * i))
		level := float64(i) + 1.5*wobble
		rows = append(rows, fmt.Sprintf("%d-01-01,%.3f,%.0f,%c,%c\n", 2000+i, 3+level/2, math.Exp(0.5+level/7), "ab"[min(1, int(level/9))], "abc"[min(2, int(level/6))]))
	}
	return map[string]string{
		"all.csv": header + strings.Join(rows, ""), "held.csv": header + strings.Join(rows[trainingRows:], ""),
		"at.csv": "year\n2002-01-01\n2008-07-01\n2015-01-01\n",
	}
}

// fitted is the outcome of fitting a cell.
type fitted struct {
	file, refusal string
	summary       map[string]any
}

// trial is one command on one cell.
type trial struct {
	session
	cell
	fitted
	command string
}

// try returns the refusal, if there is one, and otherwise checks the output.
func (g *grid) try(command string, c cell) (refusal string) {
	f, done := g.fits[c]
	if !done {
		f.file = fmt.Sprint("model", len(g.fits))
		t := trial{g.session, c, f, "fit"}
		f.summary = t.object("fit all.csv --holdout 10% -o " + f.file + " " + c.flags())
		f.refusal = t.refusal
		g.fits[c] = f
	}
	t := trial{g.session, c, f, command}
	if f.refusal == "" && command != "fit" {
		checks[command](&t)
	}
	return t.refusal
}

func (t *trial) output(line string) string {
	status, stdout, stderr := t.run("", line)
	if status != 0 {
		_, t.refusal, _ = strings.Cut(stderr, "ockham: ")
		t.want(t.refusal != "" && stdout == "", "a refusal and nothing else", stdout+stderr)
	}
	return stdout
}

func (t *trial) object(line string) (object map[string]any) {
	if text := t.output(line + " --json"); t.refusal == "" {
		t.want(json.Unmarshal([]byte(text), &object) == nil, "JSON", text)
	}
	return object
}

// columns returns those of numbers, all of which must be finite.
func (t *trial) columns(line string) map[string][]float64 {
	rows, err := csv.NewReader(strings.NewReader(t.output(line))).ReadAll()
	t.want(err == nil, "CSV", err)
	columns := map[string][]float64{}
	for i := 1; i < len(rows); i++ {
		for d, text := range rows[i] {
			if v, err := strconv.ParseFloat(text, 64); err == nil {
				t.want(!math.IsNaN(v) && !math.IsInf(v, 0), "finite numbers", rows[i])
				columns[rows[0][d]] = append(columns[rows[0][d]], v)
			}
		}
	}
	return columns
}

// want has nothing to say of a command that was refused.
func (t *trial) want(ok bool, what string, got any) {
	if !ok && (t.refusal == "" || strings.Contains(what, "refusal")) {
		t.Errorf("%s %s: want %s, got %v", t.command, t.flags(), what, got)
	}
}

func (t *trial) classifies() bool { return t.target == "two" || t.target == "three" }

// predictions checks that each row is a distribution, and returns what should rise.
func (t *trial) predictions(line string, rows int) []float64 {
	c := t.columns(line)
	if t.classifies() {
		for i, p := range c["p_a"] {
			p += c["p_b"][i]
			if t.target == "three" {
				p += c["p_c"][i]
			}
			t.want(math.Abs(p-1) < 1e-9 && c["p_a"][i] >= 0, "probabilities", c)
			c["mean"] = append(c["mean"], 1-c["p_a"][i])
		}
	}
	for i, sd := range c["sd"] {
		t.want(sd > 0 && c["lower"][i] < c["mean"][i] && c["mean"][i] < c["upper"][i], "a mean inside its interval", c)
	}
	t.want(len(c["mean"]) == rows, fmt.Sprint(rows, " rows"), c)
	return c["mean"]
}

func (t *trial) rises(values []float64) {
	t.want(len(values) == 3 && values[0] < values[2] && values[0] < values[1]+0.01, "a rise", values)
}

var slowCommands = []string{"cv", "compare", "effects", "surface"}

var checks = map[string]func(*trial){
	"show": func(t *trial) {
		shown := t.object("show " + t.file)
		t.want(reflect.DeepEqual(shown, t.summary), "what fit printed", shown)
	},
	"score": func(t *trial) {
		scores := t.object("score " + t.file + " held.csv")
		t.want(reflect.DeepEqual(scores, t.summary["holdout"]), "the scores before saving", scores)
	},
	"predict":  func(t *trial) { t.rises(t.predictions("predict "+t.file+" at.csv", 3)) },
	"forecast": func(t *trial) { t.predictions("forecast "+t.file+" --horizon 2", 2) },
	"effects": func(t *trial) {
		text := t.output("effects " + t.file)
		t.want(text == "term,share\nyear,1\n", "all from the one input", text)
	},
	"slopes": func(t *trial) {
		c := t.columns("predict " + t.file + " at.csv --slopes")
		t.want(len(c["slope_year"]) == 3 && slices.Max(c["slope_year"]) > 0 && slices.Min(c["slope_year_sd"]) > 0, "an uncertain, rising slope", c)
	},
	"sample": func(t *trial) {
		var rise float64
		c := t.columns("sample " + t.file + " at.csv --count 20")
		delete(c, "year")
		for _, draw := range c {
			rise += draw[2] - draw[0]
		}
		t.want(len(c) == 20 && rise > 0, "draws that rise", c)
	},
	"update": func(t *trial) {
		next := t.object("update " + t.file + " held.csv -o updated")
		t.want(next["rows"] == float64(trainingRows+heldRows) && next["kernel"] == t.summary["kernel"], "every row under the same kernel", next)
		t.rises(t.predictions("predict updated at.csv", 3))
	},
	"cv": func(t *trial) {
		scores := t.object("cv all.csv --folds 2 " + t.flags())
		// Each bound is the score of ignoring the input.
		field, bound := "rmse", map[string]float64{"number": 3, "count": 7, "two": math.Ln2, "three": math.Log(3)}[t.target]
		if t.classifies() {
			field = "log_loss"
		}
		score, _ := scores[field].(float64)
		t.want(score > 0 && score < bound, "some skill", scores[field])
	},
	"compare": func(t *trial) {
		rivals := map[bool]string{true: " --basis polynomial(degree=2)", false: " --kernel matern52"}[strings.HasPrefix(t.shape, line)]
		if t.shape == "" {
			rivals += " " + smooth
		}
		if t.object("compare all.csv -o average " + t.flags() + rivals); t.refusal == "" {
			t.rises(t.predictions("predict average at.csv", 3))
		}
		if t.engine == "generative" && strings.Contains(t.refusal, "no kernel") {
			t.refusal = "" // it has nothing to compare
		}
	},
	"surface": func(t *trial) {
		parameters, _ := t.summary["parameters"].([]any)
		if len(parameters) < 2 && t.summary["evidence_kind"] != "none" {
			return
		}
		name := func(i int) string { return parameters[i].(map[string]any)["name"].(string) }
		values := t.columns("surface " + t.file + " " + name(0) + " " + name(len(parameters)-1))["log_evidence"]
		fit, _ := t.summary["log_evidence"].(float64)
		t.want(slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v-fit) < 0.05 }), "the fit's evidence on it", len(values))
	},
	"components": func(t *trial) {
		total := make([]float64, 3)
		for name, part := range t.columns("components " + t.file + " at.csv") {
			for i := 0; i < len(part) && !strings.HasSuffix(name, "_sd"); i++ {
				total[i] += part[i]
			}
		}
		t.rises(total)
	},
	"weights": func(t *trial) {
		c := t.columns("weights " + t.file)
		t.want(len(c["mean"]) >= 2 && slices.Max(c["mean"]) > 0 && slices.Min(c["sd"]) > 0, "uncertain weights", c)
	},
}
