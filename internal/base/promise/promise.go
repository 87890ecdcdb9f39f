// Package promise lets tests hold the project to what it has published. The
// folder api has a line for each exported name, flag and output field.
package promise

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// recordVariable, set to anything, makes Check record new lines. It never drops
// one.
const recordVariable = "OCKHAM_RECORD"

// Check fails if a line of the record is not among the current ones, which
// breaks a promise, or if a current line is not yet recorded.
func Check(t testing.TB, path string, current []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range recorded {
		if !slices.Contains(current, line) {
			t.Errorf("%s promises what is now gone or changed: %s", path, line)
		}
	}
	added := slices.DeleteFunc(slices.Clone(current), func(line string) bool { return slices.Contains(recorded, line) })
	if len(added) == 0 {
		return
	}
	if os.Getenv(recordVariable) == "" {
		t.Errorf("new, and promised for good once released; run the test with %s=1 to record it:\n%s", recordVariable, strings.Join(added, "\n"))
		return
	}
	all := slices.Compact(slices.Sorted(slices.Values(append(recorded, added...))))
	if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}
