package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLicencesAreThoseOfWhatIsLinked(t *testing.T) {
	t.Chdir("../..")
	folder := t.TempDir()
	if err := copyLicences(folder, "linux", "arm64"); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"go/LICENSE":                                             "The Go Authors",
		"github.com/spf13/cobra/LICENSE.txt":                     "Apache License",
		"codeberg.org/go-fonts/liberation/LICENSE-SIL":           "OPEN FONT LICENSE",
		"github.com/golang/freetype/licenses/ftl.txt":            "The FreeType Project",
		"gonum.org/v1/gonum/THIRD_PARTY_LICENSES/Cephes-LICENSE": "Moshier",
	} {
		if text, err := os.ReadFile(filepath.Join(folder, path)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v", path, want, err)
		}
	}
	if _, err := os.Stat(filepath.Join(folder, "github.com/inconshreveable/mousetrap")); err == nil {
		t.Error("a module that only Windows links is included")
	}
}

func TestAModuleWithoutALicenceStopsTheRelease(t *testing.T) {
	if err := copyNotices(filepath.Join(t.TempDir(), "module"), t.TempDir()); err == nil {
		t.Error("got no error")
	}
}
