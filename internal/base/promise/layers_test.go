package promise

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/ockham-gp/ockham"

// documentedLayers returns the row, from the top, of each folder in the table of layers.
func documentedLayers(t *testing.T) map[string]int {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(root, "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Layers")
	section, _, _ = strings.Cut(section, "\n## ")
	layers := map[string]int{}
	for row, cells := range regexp.MustCompile(`(?m)^\|[^|]*\|([^|]*)\|`).FindAllStringSubmatch(section, -1) {
		for _, folder := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cells[1], -1) {
			if _, err := os.Stat(filepath.Join(root, folder[1])); err != nil {
				t.Errorf("the table lists a folder that is gone: %v", err)
			}
			layers[path.Join(module, folder[1])] = row
		}
	}
	return layers
}

// listed returns each package of a module, followed by its Imports or its Deps.
func listed(t *testing.T, folder, field string) (packages [][]string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", "list", "-e", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...")
	command.Dir = filepath.Join(root, folder)
	listing, err := command.Output()
	if err != nil || len(listing) == 0 {
		t.Fatal("cannot list the packages: ", err)
	}
	for line := range strings.Lines(string(listing)) {
		packages = append(packages, strings.Fields(line))
	}
	return packages
}

func TestImportsFollowTheDocumentedLayers(t *testing.T) {
	layers := documentedLayers(t)
	layerOf := func(name string) int {
		for folder := name; folder != module || name == module; folder = path.Dir(folder) {
			if row, ok := layers[folder]; ok {
				return row
			}
		}
		t.Fatalf("%s is in no layer of docs/architecture.md", name)
		return 0
	}
	isEngine := func(name string) bool { return path.Dir(name) == module+"/internal/engine" }
	for _, names := range listed(t, ".", "Imports") {
		own := layerOf(names[0])
		for _, imported := range names[1:] {
			if strings.HasPrefix(imported, module) && (layerOf(imported) < own || isEngine(names[0]) && isEngine(imported)) {
				t.Errorf("%s must not import %s", names[0], imported)
			}
		}
	}
}

func TestTheLibraryIsLight(t *testing.T) {
	heavy := regexp.MustCompile("excelize|parquet|gonum.org/v1/plot|cobra")
	for _, names := range listed(t, ".", "Deps") {
		for _, dependency := range names[1:] {
			if names[0] == module && heavy.MatchString(dependency) || strings.Contains(dependency, "apache/beam") {
				t.Errorf("%s must not depend on %s", names[0], dependency)
			}
		}
	}
}

func TestBeamDoesNotDependOnTheOckhamCommand(t *testing.T) {
	for _, names := range listed(t, "distributed", "Imports") {
		if slices.Contains(names[1:], module+"/internal/app/cli") {
			t.Errorf("%s imports the ockham command; what both need belongs in cmdline or show", names[0])
		}
	}
}
