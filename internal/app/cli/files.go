package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/internal/base/atomicfile"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
	"github.com/ockham-gp/ockham/internal/text/spelling"
	"github.com/ockham-gp/ockham/internal/text/words"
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
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("cannot read %s: there is no such file; %s", path, cureForName(path))
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("cannot read %s: you lack permission; ask its owner, or use a copy", path)
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w; check its name and folder", path, errors.Unwrap(err))
	}
	return &source{bufio.NewReader(file), file, path}, nil
}

// cureForName offers the nearest file in the folder of one that is absent.
func cureForName(path string) string {
	folder, name := filepath.Split(path)
	entries, _ := os.ReadDir(folder + ".")
	var names []string
	for _, entry := range entries {
		if entry.Name() != name { // as that of a broken link is
			names = append(names, entry.Name())
		}
	}
	if meant, ok := spelling.Nearest(name, names); ok {
		return fmt.Sprintf("did you mean %q?", folder+meant)
	}
	return "check its name and folder"
}

// loadModel is for a command that works on one target.
func (a *app) loadModel(path string) (*ockham.Posterior, error) {
	targets, err := a.loadTargets(path)
	if err != nil {
		return nil, err
	}
	return onlyTarget(path, targets)
}

func onlyTarget(path string, targets []*ockham.Posterior) (*ockham.Posterior, error) {
	if len(targets) > 1 {
		return nil, cmdline.Usagef("%s has the targets %s, and this takes one at a time; choose it, as in -y %s", path, words.List(targetNames(targets)), targetNames(targets)[0])
	}
	return targets[0], nil
}

// loadTargets returns the model of each target, or of the one that -y chooses.
func (a *app) loadTargets(path string) ([]*ockham.Posterior, error) {
	file, err := a.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return a.readTargets(file)
}

// loadAny is loadTargets for a command that also takes many series. It returns one or the other.
func (a *app) loadAny(path string) (targets []*ockham.Posterior, many *ockham.Many, err error) {
	file, err := a.open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if modelfile.HasParts(file.Reader) {
		many, err = a.readMany(file)
	} else {
		targets, err = a.readTargets(file)
	}
	return targets, many, err
}

func (a *app) readMany(file *source) (*ockham.Many, error) {
	m, err := ockham.ReadMany(a.ctx, file, ockham.LoadOptions{Progress: a.Bar.Show})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.name, err)
	}
	if target := m.Summary().Target; a.target != "" && spelling.Find(a.target, []string{target}) < 0 {
		return nil, cmdline.Usagef("the model has no target %q, only %s", a.target, target)
	}
	return m, nil
}

func (a *app) readTargets(file *source) ([]*ockham.Posterior, error) {
	if modelfile.HasParts(file.Reader) {
		return nil, fmt.Errorf("%s holds many series, and one model belongs here; it is for forecast, predict, update, anomalies, show, and plot or report with no DATA", file.name)
	}
	p, err := ockham.Read(a.ctx, file, ockham.LoadOptions{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.name, err)
	}
	return a.chooseTargets(p.Targets())
}

// readModel is for a command whose -y names a column of data, and so cannot choose among targets.
func (a *app) readModel(file *source) (*ockham.Posterior, error) {
	p, err := ockham.Read(a.ctx, file, ockham.LoadOptions{})
	if err == nil && len(p.Targets()) > 1 {
		err = errors.New("it has several targets, and this takes one; give the data in its place, and one target with -y")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.name, err)
	}
	return p, nil
}

// write sends a result to a file, whole or not at all, or with no path to
// standard output.
func (a *app) write(path string, fill func(io.Writer) error) error {
	a.Bar.Clear()
	if path == "" || path == "-" || isOpenAs(path, a.Stdout) {
		return fill(a.Stdout)
	}
	return atomicfile.WriteContext(a.ctx, path, fill)
}

func (a *app) saveModel(path string, p *ockham.Posterior) error {
	if path == "" {
		return nil
	}
	if a.keepFactor != nil {
		p = p.WithFactor(*a.keepFactor)
	}
	return a.write(path, p.Write)
}

func addFactorFlag(command *cobra.Command) {
	command.Flags().Bool("keep-factor", false, "save an exact model's factor too, now and after updates: 4n² bytes more, and much quicker to predict from")
}

// writeTable is write for a table, whose format the path or --json settles.
func (a *app) writeTable(path string, fill func(show.Table) error) error {
	info, err := os.Stat(path)
	if file, ok := a.Stdout.(*os.File); ok && (path == "" || path == "-") {
		info, err = file.Stat()
	}
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".xlsx" || extension == ".xls" || extension == ".json" && !a.JSON {
		a.Warn(path + " will not hold what its name says; a table is CSV, which a spreadsheet opens if its name ends in .csv, or Parquet for .parquet, or JSON with --json")
	}
	terminal := err == nil && info.Mode()&os.ModeCharDevice != 0
	return a.write(path, func(w io.Writer) error {
		return fill(show.Table{Writer: w, Parquet: strings.EqualFold(filepath.Ext(path), ".parquet"), JSON: a.JSON, Terminal: terminal})
	})
}

// writeColumns writes a table that is all at hand.
func (a *app) writeColumns(path string, rows int, inputs, results []show.Column, extras ...show.Extra) error {
	return a.writeTable(path, func(t show.Table) error { return t.WriteAll(rows, inputs, results, extras...) })
}
