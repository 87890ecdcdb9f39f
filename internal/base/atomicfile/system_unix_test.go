//go:build unix

package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func TestAReplacedFileKeepsItsAccessThroughout(t *testing.T) {
	t.Chdir(t.TempDir())
	user, group := os.Getuid(), os.Getgid()
	if user == 0 {
		user, group = 1234, 5678
	}
	for _, mode := range []os.FileMode{0o600, 0o666} {
		must(t, os.WriteFile("m", nil, 0o600), os.Chmod("m", mode), os.Chown("m", user, group))
		check := func(pattern string) {
			names, _ := filepath.Glob(pattern)
			info, err := os.Stat(names[0])
			must(t, err)
			if owner := info.Sys().(*syscall.Stat_t); info.Mode() != mode || int(owner.Uid) != user || int(owner.Gid) != group {
				t.Errorf("%s is %v %d:%d, want %v %d:%d", names[0], info.Mode(), owner.Uid, owner.Gid, mode, user, group)
			}
		}
		must(t, Write("m", func(io.Writer) error { check("*.tmp"); return nil }))
		check("m")
	}
}

func TestLinksAreWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("a/b", 0o700), os.Symlink("a/b", "deep"), os.Symlink("deep/../file", "second"), os.Symlink("second", "first"))
	for range 2 { // first to a file that is absent, and then to one that is there
		if !Same("first", "./a/b/../file") || Same("first", "file") {
			t.Error("Same does not follow the links as the system does")
		}
		must(t, Check("first"), Write("first", writeNew))
		link, _ := os.Readlink("first")
		if text, _ := os.ReadFile("a/file"); string(text) != "new" || link != "second" {
			t.Errorf("the file holds %q and the link %q", text, link)
		}
	}
	must(t, os.Symlink("loop", "loop"), os.Symlink("absent/file", "nowhere"))
	for _, path := range []string{"loop", "nowhere", "absent/"} {
		if Write(path, writeNew) == nil {
			t.Errorf("%s was written", path)
		}
	}
}

func TestADescriptorIsWrittenWhereItStands(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	path := fmt.Sprint("/dev/fd/", log.Fd())
	must(t, writeNew(log), Check(path), Write(path, writeNew), writeNew(log), log.Close())
	if text, _ := os.ReadFile(log.Name()); string(text) != "newnewnew" {
		t.Errorf("the log holds %q", text)
	}
}
