package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFailedWriteChangesNothing(t *testing.T) {
	folder := t.TempDir()
	path, failure := filepath.Join(folder, "model"), errors.New("interrupted")
	write := func(text string, result error) error {
		return Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, result)
		})
	}
	if err := errors.Join(write("old", nil), Check(path)); err != nil {
		t.Fatal(err)
	}
	if err := write(strings.Repeat("new", 1e4), failure); !errors.Is(err, failure) {
		t.Errorf("got %v, want the writer's error", err)
	}
	text, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(folder)
	if string(text) != "old" || len(entries) != 1 {
		t.Errorf("the folder holds %v and the file %.9q, want the old file alone", entries, text)
	}
}

func TestCheckNamesThePath(t *testing.T) {
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent", "model")} {
		if err := Check(path); err == nil || !strings.Contains(err.Error(), path+":") {
			t.Errorf("Check(%s) = %v", path, err)
		}
	}
}
