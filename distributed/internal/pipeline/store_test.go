package pipeline

import (
	"context"
	"io"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/memfs"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/fsx"
)

// store serves store:// from memory, with the habits of Beam's gcs and s3 packages:
// it parses each name as a URL, searches only under the text before the first *,
// lists names unescaped, and cannot seek.
type store struct{ filesystem.Interface }

func init() {
	filesystem.Register("store", func(ctx context.Context) filesystem.Interface { return store{memfs.New(ctx)} })
}

func withKey[T any](ctx context.Context, name string, use func(context.Context, string) (T, error)) (none T, err error) {
	parsed, err := url.Parse(name)
	if err != nil {
		return none, err
	}
	return use(ctx, parsed.Host+parsed.Path)
}

func (s store) List(ctx context.Context, pattern string) ([]string, error) {
	return withKey(ctx, pattern, func(ctx context.Context, pattern string) (names []string, err error) {
		keys, err := s.Interface.List(ctx, pattern)
		for _, key := range keys {
			if key = strings.TrimPrefix(key, "memfs://"); strings.HasPrefix(key, fsx.GetPrefix(pattern)) {
				names = append(names, "store://"+key)
			}
		}
		return names, err
	})
}

func (s store) Size(ctx context.Context, name string) (int64, error) {
	return withKey(ctx, name, s.Interface.Size)
}

func (s store) OpenRead(ctx context.Context, name string) (io.ReadCloser, error) {
	if err := tellWatcher(name); err != nil {
		return nil, err
	}
	return withKey(ctx, name, s.Interface.OpenRead)
}

func (s store) OpenWrite(ctx context.Context, name string) (io.WriteCloser, error) {
	if err := tellWatcher(name); err != nil {
		return nil, err
	}
	return withKey(ctx, name, s.Interface.OpenWrite)
}

func (s store) Remove(ctx context.Context, name string) error {
	_, err := withKey(ctx, name, func(ctx context.Context, key string) (any, error) {
		return nil, s.Interface.(filesystem.Remover).Remove(ctx, "memfs://"+key)
	})
	return err
}

var watcher atomic.Pointer[func(string) error]

// watchStore shows each name that the store is about to open to watch, which may refuse it.
func watchStore(t *testing.T, watch func(name string) error) {
	watcher.Store(&watch)
	t.Cleanup(func() { watcher.Store(nil) })
}

func tellWatcher(name string) error {
	if watch := watcher.Load(); watch != nil {
		return (*watch)(name)
	}
	return nil
}
