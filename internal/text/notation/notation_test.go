package notation

import "testing"

func TestUnitsClashOnlyIfTheyMeanDifferentThings(t *testing.T) {
	for units, want := range map[[2]string]bool{
		{"l", "L"}: false, {"USD", "US$"}: false, {"€", "EUR"}: false, {"", "kg"}: false,
		{"mL", "l"}: true, {"$", "A$"}: true, {"mm", "cm"}: true,
	} {
		if Clash(units[0], units[1]) != want || Clash(units[1], units[0]) != want {
			t.Errorf("the clash of %q should be %v", units, want)
		}
	}
}
