package main

import (
	"strings"
	"testing"
)

func TestSearchBeatsTheRecipe(t *testing.T) {
	recipe, search, err := fit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	classic, found := recipe.Summary().Holdout, search.Summary().Holdout
	if classic.Rows != 22 || classic.RMSE > 50 || found.RMSE > min(35, classic.RMSE) || found.Coverage95 < 0.8 {
		t.Errorf("on %d rows the recipe has %+v, and the search %+v", classic.Rows, classic.RegressionScores, found.RegressionScores)
	}
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil || strings.Count(out.String(), "A 12-month cycle") != 2 {
		t.Errorf("got %v and:\n%s", err, &out)
	}
}
