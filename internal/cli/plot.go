package cli

import (
	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
)

func (a *app) pictureCommands() []*cobra.Command { return nil }

// plotFlag is --plot FILE on a command that makes a model.
type plotFlag struct{}

func addPlotFlag(*cobra.Command) *plotFlag { return &plotFlag{} }

// check runs before the work, with the files that the picture must not replace.
func (*plotFlag) check(...string) error { return nil }

// draw runs after it. Forecast may be nil.
func (*plotFlag) draw(*app, *ockham.Posterior, *ockham.Forecast) error { return nil }
