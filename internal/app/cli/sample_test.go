package cli

import (
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/internal/app/cmdline"
)

func TestAGridOfDatesEndsAtDates(t *testing.T) {
	s := newSession(t, map[string]string{"d.csv": "day,y\n2024-01-01,3\n2024-01-02,5\n2024-01-04,4\n"})
	s.text("fit d.csv -o m")
	if rows := s.csv("sample m --from 2024-02-01 --to 2024-02-05 --points 3"); len(rows) != 4 || rows[2][0] != "2024-02-03" {
		t.Errorf("got %q", rows)
	}
	for line, words := range map[string]string{"sample m --to 3": "no date", "sample m --to 2024,2025": "1 value each", "sample --kernel rbf --from nan": "finite"} {
		if status, _, stderr := s.run("", line); status != cmdline.ExitUsage || !strings.Contains(stderr, words) {
			t.Errorf("%s exited %d with %q, want %q", line, status, stderr, words)
		}
	}
}
