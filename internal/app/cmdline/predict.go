package cmdline

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/obs"
)

// AddLevelFlag leaves the Level zero unless the flag is given.
func AddLevelFlag(command *cobra.Command) func() (ockham.PredictOptions, error) {
	level := command.Flags().String("level", "95%", "the `chance` between lower and upper")
	return func() (ockham.PredictOptions, error) {
		if !command.Flags().Changed("level") {
			return ockham.PredictOptions{}, nil
		}
		share, err := ParseShare("level", *level)
		return ockham.PredictOptions{Level: share}, err
	}
}

// AddPredictFlags adds --level, and the flags that ask more of each prediction.
func AddPredictFlags(command *cobra.Command) func() (ockham.PredictOptions, error) {
	level, flags := AddLevelFlag(command), command.Flags()
	quantiles := flags.StringSlice("quantiles", nil, "add the quantiles at these `shares`, as q0.1 and q0.9 for 0.1,0.9")
	flags.String("above", "", "add p_above, the chance of more than this `value`")
	flags.String("below", "", "add p_below, the chance of less than this `value`")
	threshold := func(name string) (*float64, error) {
		flag := flags.Lookup(name)
		if !flag.Changed {
			return nil, nil
		}
		v, err := strconv.ParseFloat(strings.TrimSpace(flag.Value.String()), 64)
		if err != nil || !(math.Abs(v) <= obs.LargestValue) {
			return nil, Usagef("--%s is %q; give one plain number in the target's units, such as 2.5", name, flag.Value)
		}
		return &v, nil
	}
	return func() (ockham.PredictOptions, error) {
		o, levelErr := level()
		var aboveErr, belowErr error
		o.Above, aboveErr = threshold("above")
		o.Below, belowErr = threshold("below")
		for _, text := range *quantiles {
			p, err := ParseShare("quantiles", text)
			if err != nil {
				return o, err
			}
			if !slices.ContainsFunc(o.Quantiles, func(q float64) bool { return math.Abs(q-p) < 1e-14*p }) { // they would share a name
				o.Quantiles = append(o.Quantiles, p)
			}
		}
		return o, cmp.Or(levelErr, aboveErr, belowErr)
	}
}

// CheckPredict refuses what a classifier cannot give.
func CheckPredict(o ockham.PredictOptions, p *ockham.Posterior) error {
	switch {
	case p.Classes() == nil:
	case o.Level != 0:
		return Usagef("--level sets the width of an interval, and a classifier gives probabilities instead; leave it out")
	case o.Quantiles != nil || o.Above != nil || o.Below != nil:
		return Usagef("--quantiles, --above and --below are for numbers, and a classifier gives each class's probability instead; leave them out")
	}
	return nil
}
