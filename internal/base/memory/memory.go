// Package memory tells how much memory a fit may use, so that one too large is
// refused at once and not killed an hour in. It also allocates large arrays.
package memory

import (
	"fmt"
	"runtime/debug"
	"sync"
)

var physicalOnce = sync.OnceValue(physical)

// Limit is the least of the machine's memory, the container's limit, the
// process's own on Linux, and GOMEMLIMIT, in bytes.
func Limit() int64 {
	limit := debug.SetMemoryLimit(-1)
	if installed := physicalOnce(); installed > 0 {
		return min(limit, installed)
	}
	return limit
}

// Format writes a size for people.
func Format(bytes int64) string {
	size, unit := float64(bytes)/1e6, "MB"
	for _, larger := range []string{"GB", "TB", "PB"} {
		if size >= 999.5 {
			size, unit = size/1000, larger
		}
	}
	return fmt.Sprintf("%.3g %s", size, unit)
}
