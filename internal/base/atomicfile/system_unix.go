//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// keepOwner does what it may: anyone can keep a group of theirs, and only root an owner.
func keepOwner(file *os.File, old fs.FileInfo) {
	if owner, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(owner.Gid))
		_ = file.Chown(int(owner.Uid), -1)
	}
}

// duplicate shares a descriptor's position and its appending, both of which
// Linux forgets when the path is opened.
func duplicate(path string) (*os.File, error) {
	descriptor, err := strconv.Atoi(filepath.Base(path))
	if err == nil {
		descriptor, err = syscall.Dup(descriptor)
	}
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(descriptor), path), nil
}
