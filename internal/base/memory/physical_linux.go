package memory

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func physical() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 0
	}
	return processLimit(containerLimit(os.DirFS("/"), int64(info.Totalram)*int64(info.Unit)))
}

// processLimit lowers limit to what ulimit -v and -d leave for arrays. They count
// addresses, used or not, and the runtime starts by reserving over a gigabyte.
func processLimit(limit int64) int64 {
	var all, data, other int64
	pages, _ := os.ReadFile("/proc/self/statm") // without it nothing counts as taken
	_, _ = fmt.Sscan(string(pages), &all, &other, &other, &other, &other, &data)
	const arena = 64 << 20 // the heap reserves addresses in whole ones, and may leave two part empty
	page := int64(os.Getpagesize())
	for resource, taken := range map[int]int64{unix.RLIMIT_AS: all*page + 2*arena, unix.RLIMIT_DATA: data * page} {
		var allowed unix.Rlimit
		if unix.Getrlimit(resource, &allowed) == nil && allowed.Cur < math.MaxInt64 {
			// A quarter is kept back for the gaps that freed arrays leave between addresses.
			// A small fit has room in the arena that the heap starts with.
			limit = min(limit, max(arena/4, (int64(allowed.Cur)-taken)/4*3))
		}
	}
	return limit
}

// containerLimit lowers limit to that of the process's control group or any of
// its ancestors, under either version of the interface.
func containerLimit(root fs.FS, limit int64) int64 {
	membership, _ := fs.ReadFile(root, "proc/self/cgroup") // absent without control groups
	for line := range strings.Lines(string(membership)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && !strings.Contains(fields[1], "memory") {
			continue
		}
		mount, file := "sys/fs/cgroup", "memory.max"
		if fields[1] != "" {
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			text, _ := fs.ReadFile(root, path.Join(mount, group, file)) // absent or "max" without a limit
			if bytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
				limit = min(limit, bytes)
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}
