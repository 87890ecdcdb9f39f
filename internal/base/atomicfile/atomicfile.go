// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Write has fill write to a temporary file beside path, and then renames it.
// After any failure the path holds what it held before. A file that is replaced
// keeps its permissions and, where the system allows, its owner. A symbolic link
// is followed. A device, a pipe or an open descriptor such as /dev/stdout is
// written directly.
func Write(path string, fill func(io.Writer) error) error {
	return WriteContext(context.Background(), path, fill)
}

// WriteContext also removes the temporary file as soon as ctx ends, so that a
// program may exit without waiting for a fill that is stuck.
func WriteContext(ctx context.Context, path string, fill func(io.Writer) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	file, target, err := create(path)
	if err != nil {
		return err
	}
	defer onExit(ctx, func() { discard(file, target) })()
	buffered := bufio.NewWriter(file)
	if err := cmp.Or(fill(buffered), ctx.Err()); err != nil {
		return err
	}
	if target == "" {
		return explain(path, cmp.Or(buffered.Flush(), file.Close()))
	}
	if err := cmp.Or(buffered.Flush(), file.Sync(), file.Close()); err != nil {
		return explain(path, err)
	}
	return explain(path, os.Rename(file.Name(), target))
}

// Check reports whether Write could create the file, so that a long
// computation can fail before it starts.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil // to open and close a pipe would end its reader
	}
	file, target, err := create(path)
	if err == nil {
		discard(file, target)
	}
	return err
}

// create opens what Write fills. The target is the name that the file is to
// take, or empty if it is written directly.
func create(path string) (file *os.File, target string, err error) {
	old, err := os.Stat(path)
	target = resolve(path)
	temporary := filepath.Join(filepath.Dir(target), ".ockham-"+rand.Text()[:10]+".tmp")
	const fresh = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	switch {
	case errors.Is(err, fs.ErrNotExist):
		file, err = os.OpenFile(temporary, fresh, 0o666)
	case err != nil:
	case old.IsDir():
		return nil, "", fmt.Errorf("cannot write %s: it is a folder; give a file's name", path)
	case isDescriptor(target):
		file, err = duplicate(target)
		target = ""
	case !old.Mode().IsRegular():
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
		target = ""
	default:
		// It is private until it has the old file's owner, as access is checked only on opening.
		if file, err = os.OpenFile(temporary, fresh, 0o600); err == nil {
			keepOwner(file, old)
			if err = file.Chmod(old.Mode().Perm()); err != nil {
				discard(file, target)
			}
		}
	}
	return file, target, explain(path, err)
}

// discard does nothing to a file that has taken its target's name.
func discard(file *os.File, target string) {
	if _ = file.Close(); target != "" {
		_ = os.Remove(file.Name())
	}
}

// onExit runs cleanup once: when ctx ends, or when the function returned is called.
func onExit(ctx context.Context, cleanup func()) func() {
	cleanup = sync.OnceFunc(cleanup)
	stop := context.AfterFunc(ctx, cleanup)
	return func() {
		stop()
		cleanup()
	}
}

// noFolder is fs.ErrNotExist for a path to write, in plain words.
type noFolder string

func (path noFolder) Error() string {
	return fmt.Sprintf("cannot write %s: its folder does not exist; make it, or name another", string(path))
}

func (noFolder) Unwrap() error { return fs.ErrNotExist }

// explain names the user's path in place of the temporary one.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return noFolder(path)
	}
	return fmt.Errorf("cannot write %s: %w; check that its folder exists, is writable and has room", path, cmp.Or(errors.Unwrap(err), err))
}
