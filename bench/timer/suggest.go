//go:build unix

package main

import (
	"context"

	"github.com/ockham-gp/ockham/suggest"
	"github.com/ockham-gp/ockham/table"
)

// suggestion fits the runs of a file, and gives one suggestion with its reasons: FILE
func suggestion(ctx context.Context, args []string) figures {
	runs, _, err := must(table.ReadFile(ctx, args[0], table.Options{})).Runs(table.Selection{}, []string{"y"}, nil)
	check(err)
	return figures{"seconds": fastest(5, func() { must(must(suggest.New(suggest.Options{Runs: runs})).Ask(ctx, 1)) })}
}
