package cli

import (
	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
)

func (a *app) effectsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "effects MODEL",
		Short: "List the inputs, and pairs of inputs, by how much they matter",
		Long: `Print the share of the fitted function's variance that is due to each input, and
to each pair (a:b) beyond what its two inputs do alone. The largest comes first.

These differ from the summary's "Which inputs matter", which counts an input's
pairs as its own, and is of the logarithm where that is what is modelled.

To see the shape of each input's effect, use plot --kind effects.`,
		Example: "  ockham effects model.ockham\n  ockham effects model.ockham -o effects.csv",
		Args:    cmdline.Arguments(1, "MODEL"),
	}
	output := command.Flags().StringP("output", "o", "", "write the shares to this `file`")
	command.RunE = action(func(args []string) error {
		p, err := a.loadModel(args[0])
		if err != nil {
			return err
		}
		effects, err := p.Effects(a.ctx)
		if err != nil {
			return err
		}
		terms, shares := make([]string, len(effects)), make([]float64, len(effects))
		for k, effect := range effects {
			terms[k], shares[k] = effect.Term, effect.Share
		}
		if len(p.Summary().Relevance) > 0 {
			a.Note("these shares keep pairs apart and are in the target's units, so they differ from the summary's \"Which inputs matter\"")
		}
		return a.writeColumns(*output, len(effects), nil, []show.Column{show.Texts("term", terms), show.Numbers("share", shares)})
	})
	return command
}
