package fit

import (
	"fmt"
	"strings"
	"sync"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/days"
	"github.com/ockham-gp/ockham/internal/search/series"
)

// Options say how a fit is run. The root package documents them.
type Options struct {
	Seed                            uint64
	Restarts, Budget, Chains, Draws int
	Holdout                         float64
	Series, Summable                bool
	Holidays                        string
	Events                          []dataset.Event
	// Lazy is for a model that is to be saved and read before it predicts. Of a series' members,
	// which have no state to save, only the best is conditioned, and there are no Candidates.
	Lazy     bool
	Progress func(stage string, done, total int)

	siblings  *series.Siblings
	screening bool
}

// Validate reports options that are out of range.
func (o Options) Validate() error {
	switch {
	case !(o.Holdout >= 0 && o.Holdout < 1):
		return fmt.Errorf("holdout is %g; give a share from 0 up to 1, such as 0.15", o.Holdout)
	case o.Restarts > 10_000:
		return fmt.Errorf("restarts is %d; give at most 10000", o.Restarts)
	case o.Budget < 0:
		return fmt.Errorf("budget is %d; give a positive number, or 0 for the default", o.Budget)
	case o.Chains < 0 || o.Chains > 256:
		return fmt.Errorf("chains is %d; give from 1 to 256", o.Chains)
	case o.Draws != 0 && (o.Draws < 20 || o.Draws > 1e6):
		return fmt.Errorf("draws is %d; give from 20 to 1000000", o.Draws)
	}
	holidays, events := o.occasions()
	for _, code := range holidays {
		if _, err := days.Holidays(code); err != nil {
			return err
		}
	}
	for _, rule := range events {
		if _, err := days.Parse(rule); err != nil {
			return err
		}
	}
	return nil
}

// occasions writes the holidays and the events as rules for package days.
func (o Options) occasions() (holidays, events []string) {
	if o.Holidays != "" {
		holidays = []string{strings.ToUpper(strings.TrimSpace(o.Holidays))}
	}
	if len(o.Events) > 0 {
		events = days.EventRules(o.Events)
	}
	return holidays, events
}

// stage announces a stage, and returns the function that counts one step of it.
func (o Options) stage(name string, total int) (step func()) {
	if o.Progress == nil {
		return func() {}
	}
	var lock sync.Mutex
	var done int
	o.Progress(name, 0, total)
	return func() {
		lock.Lock()
		defer lock.Unlock()
		done++
		o.Progress(name, done, total)
	}
}

// quiet returns the options for a fit inside a larger job.
func (o Options) quiet() Options {
	o.Progress, o.Holdout = nil, 0
	return o
}
