package ockham

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/ockham-gp/ockham/internal/base/atomicfile"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
	"github.com/ockham-gp/ockham/internal/text/notation"
)

// savedModel is the JSON of a model file. docs/model-file.md describes it.
type savedModel struct {
	Rows        int           `json:"rows"`
	Inputs      []savedColumn `json:"inputs"`
	Target      string        `json:"target"`
	Classes     []string      `json:"classes,omitempty"`
	NoiseColumn string        `json:"noise_column,omitempty"`
	Members     []savedMember `json:"members"`
	// Summary alone may have fields that the reader does not know, since no
	// prediction depends on it.
	Summary json.RawMessage `json:"summary"`
}

type savedColumn struct {
	Name     string          `json:"name"`
	Levels   []string        `json:"levels,omitempty"`
	Calendar *savedCalendar  `json:"calendar,omitempty"`
	Notation notation.Column `json:"notation,omitzero"`
	Mean     float64         `json:"mean"`
	Spread   float64         `json:"spread"`
	Min      float64         `json:"min"`
	Max      float64         `json:"max"`
}

// savedCalendar converts to and from a dataset.Calendar, so the compiler asks
// for a decision on the file whenever that changes.
type savedCalendar struct {
	Origin    time.Time `json:"origin"`
	Monthly   bool      `json:"monthly"`
	MonthEnd  bool      `json:"month_end,omitempty"`
	Precision string    `json:"precision,omitempty"`
	Zoned     bool      `json:"zoned,omitempty"`
}

type savedMember struct {
	Weight     float64    `json:"weight"`
	Likelihood Likelihood `json:"likelihood"`
	Engine     Engine     `json:"engine"`
	Log        bool       `json:"log"`
	Kernel     string     `json:"kernel"`
	Noise      float64    `json:"noise"`
	Mean       Mean       `json:"mean"`
	Offset     float64    `json:"offset"`
	MeanKernel string     `json:"mean_kernel,omitempty"`
}

// Write writes the model, whole, in the format of docs/model-file.md. [Read]
// gives back a model whose predictions are the same to the last digit.
func (p *Posterior) Write(w io.Writer) error {
	summary, err := json.Marshal(p.summary)
	if err != nil {
		return err
	}
	saved := savedModel{Rows: p.summary.Rows, Target: p.data.target, Classes: p.data.classes, NoiseColumn: p.data.noiseColumn, Summary: summary}
	arrays := modelfile.Arrays{}
	for _, c := range p.data.Columns {
		saved.Inputs = append(saved.Inputs, savedColumn{c.Name, c.Levels, (*savedCalendar)(c.Calendar), notation.Open(c.Notation), c.Mean, c.Spread, c.Min, c.Max})
	}
	p.data.save(arrays, "training")
	if p.heldOut != nil {
		p.heldOut.save(arrays, "held_out")
	}
	for k, m := range p.members {
		saved.Members = append(saved.Members, savedMember{m.weight, m.likelihood, m.engine, m.log, m.kernel.String(), m.noise, m.mean, m.offset, m.terms.String()})
		for name, values := range m.posterior.State() {
			arrays[fmt.Sprintf("member/%d/state/%s", k, name)] = values
		}
		if m.kernel.HasOwn() {
			arrays[fmt.Sprintf("member/%d/probe", k)], _ = m.probe(p.data.X)
		}
		if m.moving != nil {
			arrays[fmt.Sprintf("member/%d/times", k)], arrays[fmt.Sprintf("member/%d/levels", k)] = m.moving.Times, m.moving.Levels
		}
	}
	return modelfile.Write(w, saved, arrays)
}

// Save writes the model to a file. If it fails, the path holds what it held
// before.
func (p *Posterior) Save(path string) error { return atomicfile.Write(path, p.Write) }

func (o *observations) save(arrays modelfile.Arrays, prefix string) {
	for d, column := range o.X {
		arrays[fmt.Sprintf("%s/x/%d", prefix, d)] = column
	}
	arrays[prefix+"/y"] = o.y
	if o.noiseSD != nil {
		arrays[prefix+"/noise_sd"] = o.noiseSD
	}
}
