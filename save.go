package ockham

import (
	"fmt"
	"io"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/atomicfile"
	"github.com/ockham-gp/ockham/internal/modelfile"
)

// savedModel is the JSON of a model file. docs/model-file.md describes it.
type savedModel struct {
	Inputs  []savedColumn `json:"inputs"`
	Members []savedMember `json:"members"`
	Summary Summary       `json:"summary"`
}

type savedColumn struct {
	Name     string            `json:"name"`
	Levels   []string          `json:"levels,omitempty"`
	Calendar *dataset.Calendar `json:"calendar,omitempty"`
	Mean     float64           `json:"mean"`
	Spread   float64           `json:"spread"`
	Min      float64           `json:"min"`
	Max      float64           `json:"max"`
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
	saved, arrays := savedModel{Summary: p.summary}, modelfile.Arrays{}
	for _, c := range p.data.Columns {
		saved.Inputs = append(saved.Inputs, savedColumn{c.Name, c.Levels, c.Calendar, c.Mean, c.Spread, c.Min, c.Max})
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
