package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/s3" // beamx brings the local one and gs

	"github.com/ockham-gp/ockham/internal/base/atomicfile"
)

// file is an input, numbered in the order of the names.
type file struct {
	Path         string
	Number, Size int64
}

func isLocal(path string) bool { return !strings.Contains(path, "://") }

// inFolder differs from path.Join in leaving a scheme's two slashes alone.
func inFolder(folder, name string) string { return strings.TrimSuffix(folder, "/") + "/" + name }

func sameFile(a, b string) bool { return a == b || isLocal(a) && isLocal(b) && atomicfile.Same(a, b) }

// withFileSystem lends the file system that serves a path.
func withFileSystem(ctx context.Context, path string, use func(filesystem.Interface) error) error {
	fs, err := filesystem.New(ctx, path)
	if err != nil {
		return fmt.Errorf("%s is on no known file system; give a local path, or one that starts with gs:// or s3://", path)
	}
	defer fs.Close()
	return use(fs)
}

// address is a path as its file system wants it. The object stores parse a URL,
// where %, # and ? have meanings, though they list names as they are.
func address(path string) string {
	scheme, rest, remote := strings.Cut(path, "://")
	if !remote {
		return path
	}
	bucket, key, _ := strings.Cut(rest, "/")
	return (&url.URL{Scheme: scheme, Host: bucket, Path: "/" + key}).String()
}

// starsOnly returns the pattern in which nothing but * is a wildcard.
func starsOnly(path string) string {
	return strings.NewReplacer("[", "[[]", "?", "[?]", `\`, `[\\]`).Replace(filepath.ToSlash(path))
}

// literal returns the pattern that matches only the path.
func literal(path string) string { return strings.ReplaceAll(starsOnly(path), "*", "[*]") }

// list finds the paths that match a pattern. An object store takes all before the
// first * for a plain prefix, and so finds nothing if that holds another wildcard.
// It is given a * ahead of the wildcard, and what that lets in is dropped here.
func list(ctx context.Context, pattern string) (paths []string, err error) {
	wide, first := pattern, strings.IndexAny(pattern, "*?[")
	if !isLocal(pattern) && first >= 0 && pattern[first] != '*' {
		wide = pattern[:first] + "*" + pattern[first:]
	}
	err = withFileSystem(ctx, pattern, func(fs filesystem.Interface) error {
		if paths, err = fs.List(ctx, address(wide)); err != nil {
			return fmt.Errorf("cannot list %s: %w", pattern, err)
		}
		return nil
	})
	if wide != pattern {
		depth := strings.Count(pattern[:first], "/")
		paths = slices.DeleteFunc(paths, func(path string) bool {
			matches, _ := filepath.Match(strings.Split(pattern, "/")[depth], strings.Split(path, "/")[depth])
			return !matches
		})
	}
	return paths, err
}

// findFiles takes each file once, and passes over the empty shards that other
// jobs leave. A name such as sales[1].csv is a pattern only if no file has it.
func findFiles(ctx context.Context, patterns []string) ([]file, error) {
	var files []file
	for _, pattern := range patterns {
		paths, err := list(ctx, starsOnly(pattern))
		if err == nil && len(paths) == 0 {
			paths, err = list(ctx, pattern)
		}
		if err != nil {
			return nil, err
		}
		if len(paths) == 0 {
			return nil, fmt.Errorf("no file matches %s; check its name and folder", pattern)
		}
		err = withFileSystem(ctx, pattern, func(fs filesystem.Interface) error {
			for _, path := range paths {
				if isLocal(path) {
					path = filepath.Clean(path)
					if info, err := os.Stat(path); err == nil && info.IsDir() {
						return fmt.Errorf("%s is a folder; give a pattern for the files in it, such as '%s'", path, inFolder(path, "*.csv"))
					}
				}
				size, err := fs.Size(ctx, address(path))
				if err != nil {
					return fmt.Errorf("cannot read %s: %w", path, err)
				}
				if size > 0 {
					files = append(files, file{Path: path, Size: size})
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("every file in %s is empty; give some rows", strings.Join(patterns, ", "))
	}
	slices.SortFunc(files, func(a, b file) int { return cmp.Compare(a.Path, b.Path) })
	files = slices.Compact(files)
	for i := range files {
		files[i].Number = int64(i)
	}
	return files, nil
}

// Read lends the contents of a file on any of Beam's file systems.
func Read(ctx context.Context, path string, use func(io.Reader) error) error {
	return withFileSystem(ctx, path, func(fs filesystem.Interface) error {
		r, err := fs.OpenRead(ctx, address(path))
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", path, err)
		}
		defer r.Close()
		return use(r)
	})
}

// write makes a file whole or not at all, so a runner may repeat the task.
func write(ctx context.Context, path string, fill func(io.Writer) error) error {
	if isLocal(path) {
		if err := makeFolder(path); err != nil {
			return err
		}
		return atomicfile.Write(path, fill)
	}
	return withFileSystem(ctx, path, func(fs filesystem.Interface) error {
		// An object store commits on Close, and cancelling abandons the upload.
		ctx, abandon := context.WithCancel(ctx)
		defer abandon()
		w, err := fs.OpenWrite(ctx, address(path))
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		if err := fill(w); err != nil {
			return err
		}
		return w.Close()
	})
}

// checkWritable fails before a long job, where the file system can tell.
func checkWritable(ctx context.Context, path string) error {
	if !isLocal(path) {
		return withFileSystem(ctx, path, func(filesystem.Interface) error { return nil })
	}
	if err := makeFolder(path); err != nil {
		return err
	}
	return atomicfile.Check(path)
}

func makeFolder(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("cannot write %s: %w; choose another place", path, err)
	}
	return nil
}

func remove(ctx context.Context, path string) error {
	return withFileSystem(ctx, path, func(fs filesystem.Interface) error {
		remover, ok := fs.(filesystem.Remover)
		if !ok {
			return fmt.Errorf("cannot remove %s, which an earlier run left; remove it yourself", path)
		}
		return remover.Remove(ctx, address(path))
	})
}
