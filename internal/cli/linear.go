package cli

import (
	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
)

func (a *app) linearCommands() []*cobra.Command { return nil }

func (p *page) weights(s ockham.Summary) {
	if len(s.Weights) > 0 {
		p.heading("Weights")
	}
	for _, w := range s.Weights {
		p.row(w.Name, rounded(w.Mean), "± "+rounded(w.SD))
	}
}
