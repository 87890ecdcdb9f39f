package show

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/ockham-gp/ockham"
)

// ProgressBar keeps one line of a terminal up to date. Anywhere else it writes
// nothing, so that logs and pipes stay clean.
type ProgressBar struct {
	lock     sync.Mutex
	terminal io.Writer // nil if there is none
	began    time.Time
	drawn    time.Time
	width    int
}

// NewProgressBar draws on w if it is a terminal.
func NewProgressBar(w io.Writer) *ProgressBar {
	b := &ProgressBar{began: time.Now(), drawn: time.Now()}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		b.terminal = w
	}
	return b
}

// Show redraws the line, unless it has just been drawn.
func (b *ProgressBar) Show(p ockham.Progress) {
	const pause, cells = 100 * time.Millisecond, 24
	b.lock.Lock()
	defer b.lock.Unlock()
	if b.terminal == nil || time.Since(b.drawn) < pause {
		return
	}
	line := p.Stage
	if p.Total > 0 {
		full := min(cells, cells*p.Done/p.Total)
		line += fmt.Sprintf(" [%s%s] %d/%d", strings.Repeat("#", full), strings.Repeat("-", cells-full), p.Done, p.Total)
	} else if p.Done > 0 {
		at := p.Done % (cells - 2)
		line += fmt.Sprintf(" [%s###%s] %d", strings.Repeat("-", at), strings.Repeat("-", cells-3-at), p.Done)
	}
	line += fmt.Sprintf("  %.0f s", time.Since(b.began).Seconds())
	fmt.Fprintf(b.terminal, "\r%-*s", b.width, line)
	b.drawn, b.width = time.Now(), len(line)
}

// Clear frees the line for other output.
func (b *ProgressBar) Clear() {
	b.lock.Lock()
	defer b.lock.Unlock()
	if b.width > 0 {
		fmt.Fprintf(b.terminal, "\r%*s\r", b.width, "")
		b.width = 0
	}
}
