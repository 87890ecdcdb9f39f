package spelling

import (
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	known := []string{"rbf", "matern12", "matern52", "accel_g"}
	for name, want := range map[string]string{
		"matern25": `did you mean "matern52"?`,
		"RBF":      `did you mean "rbf"?`,
		"accel":    `did you mean "accel_g"?`,
		"zebra":    "choose from: rbf, matern12, matern52, accel_g",
	} {
		if got := Hint(name, known); !strings.HasPrefix(got, want) {
			t.Errorf("Hint(%q) = %q, want it to start with %q", name, got, want)
		}
	}
}
