package show

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// page is text for people, in sections of aligned columns.
type page struct{ text strings.Builder }

// heading starts a section.
func (p *page) heading(format string, args ...any) {
	if p.text.Len() > 0 {
		p.text.WriteString("\n")
	}
	p.text.WriteString(plain(fmt.Sprintf(format, args...)) + "\n")
}

// row adds a line whose cells align with its neighbours'.
func (p *page) row(cells ...string) {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = plain(cell)
	}
	p.text.WriteString("  " + strings.TrimRight(strings.Join(escaped, "\t"), "\t") + "\n")
}

func (p *page) writeTo(w io.Writer) error {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(aligned, p.text.String()); err != nil {
		return err
	}
	return aligned.Flush()
}
