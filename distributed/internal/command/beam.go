package command

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners"
	"github.com/spf13/cobra"
)

// ServeIfWorker never returns if a runner started this program as a worker.
func ServeIfWorker(args []string) {
	if len(args) > 0 && strings.HasPrefix(args[0], "--worker=") {
		flag.Parse()
		beam.Init()
	}
}

// addBeamFlags accepts the flags that Beam has declared with the standard library.
// They are set through it, since runners ask it which were given.
func addBeamFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flag.VisitAll(func(f *flag.Flag) {
		declare := flags.Func
		if value, ok := f.Value.(interface{ IsBoolFlag() bool }); ok && value.IsBoolFlag() {
			declare = flags.BoolFunc
		}
		declare(f.Name, f.Usage, func(value string) error { return flag.Set(f.Name, value) })
		flags.Lookup(f.Name).Hidden = true
	})
	listing := root.Flags().Bool("beam-flags", false, "list Beam's own flags")
	root.RunE = func(*cobra.Command, []string) error {
		if !*listing {
			return root.Help()
		}
		flag.VisitAll(func(f *flag.Flag) { fmt.Fprintf(root.OutOrStdout(), "--%s\n    %s\n", f.Name, f.Usage) })
		return nil
	}
}

// startBeam readies the SDK. A cluster's log says where to watch the job, while
// that of the embedded runner is of use only for debugging.
func startBeam(verbose bool) error {
	if !flag.Parsed() {
		if err := flag.CommandLine.Parse(nil); err != nil {
			return err
		}
	}
	if !beam.Initialized() {
		beam.Init()
	}
	runner := strings.ToLower(*runners.Runner)
	embedded := *jobopts.Endpoint == "" && (runner == "" || strings.HasPrefix(runner, "prism"))
	if embedded && *jobopts.Async {
		return errors.New("--async would end the job with this process, which runs it; leave it out, or give a runner's --endpoint")
	}
	if embedded && !verbose {
		slog.SetDefault(slog.New(slog.DiscardHandler))
	}
	return nil
}
