// Package prismtest sets up a package's tests to run jobs on Prism.
package prismtest

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// Main runs the tests, unless Prism's job server could be reached from another
// machine.
func Main(m *testing.M) int {
	if err := checkIsolation(); err != nil {
		fmt.Fprintf(os.Stderr, "%v; Prism listens on every interface, so run the tests in distributed/ as: go test -exec \"$PWD/loopback\" ./...\n", err)
		return 1
	}
	scratch, err := os.MkdirTemp("", "prism") // for the file that Beam leaves behind each job
	if err == nil {
		defer os.RemoveAll(scratch)
		err = os.Setenv("TMPDIR", scratch)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	return m.Run()
}

func checkIsolation() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
			return fmt.Errorf("network interface %s is up", i.Name)
		}
	}
	return err
}
