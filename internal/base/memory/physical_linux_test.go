package memory

import (
	"testing"
	"testing/fstest"
)

func TestContainerLimit(t *testing.T) {
	for want, files := range map[int64]map[string]string{
		9000: {},
		700:  {"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n", "sys/fs/cgroup/a/memory.max": "700\n"},
		500:  {"proc/self/cgroup": "3:cpu:/x\n4:memory:/docker/x\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "500\n"},
	} {
		root := fstest.MapFS{}
		for name, text := range files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := containerLimit(root, 9000); got != want {
			t.Errorf("%v gives %d, want %d", files, got, want)
		}
	}
}
