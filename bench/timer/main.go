//go:build unix

// Command timer times parts of the library from inside, for bench/run. It takes
// a job's name and arguments, and prints the job's figures as JSON.
package main

import (
	"context"
	"encoding/json"
	"log"
	"math"
	"os"
	"time"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/engine/statespace"
	"github.com/ockham-gp/ockham/table"
)

type figures map[string]float64

var jobs = map[string]func(ctx context.Context, args []string) figures{
	"command": command, "cholesky": cholesky, "linear": linear, "suggest": suggestion, "forecasts": forecasts,
	"fit": fitInALoop, "predict-one": predictOne, "predict-many": predictMany,
	"evidence": gradient(exact.Engine{}), "statespace": stateSpace, "statespace-gradient": gradient(statespace.Engine{}),
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 || jobs[os.Args[1]] == nil {
		log.Fatal("usage: timer JOB ARGUMENT...; bench/run calls it")
	}
	check(json.NewEncoder(os.Stdout).Encode(jobs[os.Args[1]](context.Background(), os.Args[2:])))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// fastest returns the least of several timings of work, in seconds.
func fastest(repeats int, work func()) float64 {
	best := math.Inf(1)
	for range repeats {
		start := time.Now()
		work()
		best = min(best, time.Since(start).Seconds())
	}
	return best
}

// readData reads a table whose last column is the target.
func readData(ctx context.Context, path string) ockham.Data {
	data, _, err := must(table.ReadFile(ctx, path, table.Options{})).Data(table.Selection{})
	check(err)
	return data
}
