package promise

import (
	"os/exec"
	"strings"
	"testing"
)

// Go forbids cycles; these are the other imports that docs/architecture.md rules out.
func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/ockham-gp/ockham"
	command := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	command.Dir = root
	listing, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	isEngine := func(path string) bool {
		return strings.HasPrefix(path, module+"/internal/engine/") && !strings.Contains(path, "/common/")
	}
	checked := 0
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		for _, dependency := range paths[1:] {
			heavy := strings.Contains(dependency, "excelize") || strings.Contains(dependency, "gonum.org/v1/plot") || strings.Contains(dependency, "cobra")
			if isEngine(paths[0]) && isEngine(dependency) || paths[0] == module && heavy || strings.Contains(dependency, "apache/beam") {
				t.Errorf("%s must not depend on %s", paths[0], dependency)
			}
		}
		if isEngine(paths[0]) || paths[0] == module {
			checked++
		}
	}
	if checked < 2 {
		t.Errorf("found %d of the packages to check in:\n%s", checked, listing)
	}
}
