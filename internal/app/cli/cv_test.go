package cli

import (
	"strings"
	"testing"
)

// Each site lies on a line of slope 1, and the two lines are 10 apart.
func TestGroupsAndDroppedColumnsAreNoInputs(t *testing.T) {
	s := newSession(t, map[string]string{"g.csv": "site,x,copy,y\na,1,1,1\na,2,2,2\na,3,3,3\nb,1,11,11\nb,2,12,12\nb,3,13,13\n"})
	const cv = "cv g.csv --group site --drop copy --basis linear --prior flat"
	scores := s.json(cv)
	s.near(scores["rmse"], 10)
	s.near(scores["r2"], 1-100/(25+2.0/3))
	s.near(scores["baseline"].(map[string]any)["mae"], 10)
	if text := s.text(cv); !strings.Contains(text, "2 groups in 2 folds") || !strings.Contains(text, "10 (without the inputs: 10.03)") {
		t.Errorf("got %s", text)
	}
}
