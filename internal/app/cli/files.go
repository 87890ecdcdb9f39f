package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/base/atomicfile"
)

// source is an open file, or standard input.
type source struct {
	*bufio.Reader
	io.Closer
	name string
}

func (a *app) open(path string) (*source, error) {
	if path == "-" {
		return &source{bufio.NewReader(a.stdin), io.NopCloser(nil), "standard input"}, nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name a file in it", path)
	}
	file, err := os.Open(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w; check its name and folder", path, cause.Err)
	}
	return &source{bufio.NewReader(file), file, path}, err
}

func (a *app) loadModel(path string) (*ockham.Posterior, error) {
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return a.readModel(file)
}

func (a *app) readModel(file *source) (*ockham.Posterior, error) {
	p, err := ockham.Read(a.ctx, file, ockham.LoadOptions{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.name, err)
	}
	return p, nil
}

// write sends a result to a file, whole or not at all, or with no path to
// standard output.
func (a *app) write(path string, fill func(io.Writer) error) error {
	a.bar.clear()
	if path == "" || path == "-" || isOpenAs(path, a.stdout) {
		return fill(a.stdout)
	}
	return atomicfile.WriteContext(a.ctx, path, fill)
}

func (a *app) saveModel(path string, p *ockham.Posterior) error {
	if path == "" {
		return nil
	}
	return a.write(path, p.Write)
}
