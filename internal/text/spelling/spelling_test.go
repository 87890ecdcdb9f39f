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

func TestFind(t *testing.T) {
	known := []string{"Yield (%)", "Time [min]", "time", "Mass (g)", "Mass (oz)", "Conc. (mol/L)", "(all)", "収率（%）", "Purity %", "Cost €"}
	for name, want := range map[string]int{"yield": 0, "TIME": 2, "time [MIN]": 1, "mass": -1, "conc": 5, "Conc.": 5, "": -1, "収率": 7, "yield (g)": -1, "purity": 8, "cost": 9} {
		if got := Find(name, known); got != want {
			t.Errorf("Find(%q) = %d, want %d", name, got, want)
		}
	}
}
