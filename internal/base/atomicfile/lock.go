package atomicfile

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock waits for the sole right, among its callers in any process, to read path
// and replace it. The right ends with unlock, with ctx, or with the process.
//
// The lock is a file beside path, since Windows cannot replace one that is open.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	folder, name := filepath.Split(resolve(path))
	lock := flock.New(folder+"."+name+".lock", flock.SetPermissions(0o666))
	for {
		if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
			return nil, fmt.Errorf("cannot lock %s: %w; save under another name", path, err)
		}
		// The last holder may have removed the file between our opening and locking it.
		held, _ := lock.Stat()
		if current, _ := os.Stat(lock.Path()); os.SameFile(held, current) {
			break
		}
		_ = lock.Unlock()
	}
	return onExit(ctx, func() {
		err := os.Remove(lock.Path())
		if _ = lock.Unlock(); err != nil {
			_ = os.Remove(lock.Path()) // Windows removes only a file that nobody has open
		}
	}), nil
}
