package pipeline

import (
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ockham-gp/ockham/internal/text/tabular"
)

func TestAWorkerOpensFewPartsAtOnce(t *testing.T) {
	p := part{File: file{Path: save(t, filepath.Join(t.TempDir(), "rows.csv"), header, records(1, 1)[0])}}
	defer func(own chan struct{}) { openParts = own }(openParts)
	synctest.Test(t, func(t *testing.T) {
		openParts = make(chan struct{}, 3)
		var workers sync.WaitGroup
		var served atomic.Int64
		start := time.Now()
		for range 12 {
			workers.Go(func() {
				err := Job{}.open(t.Context(), p, tabular.Layout{}, func(*tabular.Stream) error {
					time.Sleep(time.Minute)
					served.Add(1)
					return nil
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
		if workers.Wait(); served.Load() != 12 || time.Since(start) != 4*time.Minute {
			t.Errorf("%d parts of a minute each took %v, three at a time", served.Load(), time.Since(start))
		}
	})
}
