package atomicfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Same reports whether two paths lead to one file, which need not exist yet.
func Same(a, b string) bool {
	a, b = resolve(a), resolve(b)
	first, second := filepath.Base(a), filepath.Base(b)
	ignoresCase := runtime.GOOS == "windows" || runtime.GOOS == "darwin"
	sameName := first == second || ignoresCase && strings.EqualFold(first, second)
	return sameName && identical(filepath.Dir(a), filepath.Dir(b)) || identical(a, b)
}

func identical(a, b string) bool {
	first, _ := os.Stat(a) // nil, and so like no other, if absent
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// resolve follows symbolic links as far as they go. Unlike filepath.EvalSymlinks
// it arrives at a file that is yet to be made, and stops at a descriptor.
func resolve(path string) string {
	const mostLinks = 255
	for range mostLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			break
		}
		path = filepath.Join(folder, name)
		link, err := os.Readlink(path)
		if err != nil || isDescriptor(path) {
			break
		}
		if path = link; !filepath.IsAbs(link) {
			path = folder + string(filepath.Separator) + link // Join would cancel a ".." that follows a link
		}
	}
	return path
}

// isDescriptor reports whether a resolved path stands for a file that this
// process has open.
func isDescriptor(path string) bool { return identical(filepath.Dir(path), "/dev/fd") }
