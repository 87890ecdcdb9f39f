package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// notice matches the files, and the folders of files, in which a module states its terms.
var notice = regexp.MustCompile(`LICEN[CS]E|NOTICE|COPYING|COPYRIGHT|PATENTS|AUTHORS|(?i:(^|/)licen[cs]es?(/|\.md$|\.txt$|$))`)

// copyLicences gives a folder each to Go and to the modules that the command
// links on a system.
func copyLicences(folder, system, processor string) error {
	const format = `{{if eq .ImportPath "runtime"}}go {{.Root}}{{else if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Dir}}{{end}}`
	listed, err := goFor(system, processor, "list", "-deps", "-f", format, "./cmd/ockham").Output()
	if err != nil {
		return err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		module, source, _ := strings.Cut(strings.TrimSpace(line), " ")
		if err := copyNotices(filepath.Join(folder, module), source); err != nil {
			return fmt.Errorf("%s: %w", module, err)
		}
	}
	return nil
}

func copyNotices(folder, source string) error {
	err := fs.WalkDir(os.DirFS(source), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == "cmd"): // never linked
			return fs.SkipDir
		case entry.IsDir() || !notice.MatchString(path):
			return nil
		}
		return copyFile(filepath.Join(folder, path), filepath.Join(source, path))
	})
	if _, absent := os.Stat(folder); err == nil && absent != nil {
		return fmt.Errorf("%s holds no licence; check that the module may be shipped, and under what name it says so", source)
	}
	return err
}
