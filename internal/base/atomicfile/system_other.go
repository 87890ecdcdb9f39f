//go:build !unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

func keepOwner(*os.File, fs.FileInfo) {}

func duplicate(string) (*os.File, error) { return nil, errors.ErrUnsupported }
