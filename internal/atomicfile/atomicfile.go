// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write has fill write to a temporary file beside path, and then renames it.
// After any failure the path holds what it held before. A device or a pipe is
// written directly, and a symbolic link is followed.
func Write(path string, fill func(io.Writer) error) error {
	return withFile(path, true, fill)
}

// Check reports whether Write could create the file, so that a long
// computation can fail before it starts.
func Check(path string) error {
	return withFile(path, false, func(io.Writer) error { return nil })
}

func withFile(path string, keep bool, fill func(io.Writer) error) error {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	old, err := os.Stat(target)
	exists := err == nil
	switch {
	case exists && old.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder; give a file's name", path)
	case exists && !old.Mode().IsRegular() && !keep:
		return nil
	case exists && !old.Mode().IsRegular():
		return writeTo(path, target, 0, fill)
	}
	temporary := filepath.Join(filepath.Dir(target), ".ockham-"+rand.Text()[:10]+".tmp")
	defer os.Remove(temporary)
	if err := writeTo(path, temporary, os.O_CREATE|os.O_EXCL, fill); err != nil || !keep {
		return err
	}
	if exists {
		if err := os.Chmod(temporary, old.Mode().Perm()); err != nil {
			return explain(path, err)
		}
	}
	return explain(path, os.Rename(temporary, target))
}

func writeTo(path, name string, flags int, fill func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|flags, 0o666)
	if err != nil {
		return explain(path, err)
	}
	defer file.Close()
	buffered := bufio.NewWriter(file)
	if err := fill(buffered); err != nil {
		return err
	}
	if err = buffered.Flush(); err == nil && flags&os.O_CREATE != 0 {
		err = file.Sync()
	}
	return explain(path, errors.Join(err, file.Close()))
}

// explain names the user's path in place of the temporary one.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w; check that its folder exists, is writable and has room", path, err)
}
