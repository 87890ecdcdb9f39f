package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/internal/app/cmdline"
)

func TestLinearCommands(t *testing.T) {
	// The columns are orthogonal, so that every answer can be had by hand.
	const rows = "a,b,y\n1,1,4.5\n1,-1,1.5\n-1,1,-2.5\n-1,-1,-3.5\n"
	model := filepath.Join(t.TempDir(), "model")
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"fit - --basis linear --prior flat -o " + model, cmdline.ExitDone, "± 0.5"},
		{"weights " + model, cmdline.ExitDone, "name,mean,sd,cov_1,cov_a,cov_b\n"},
		{"weights " + model + " --count 3", cmdline.ExitDone, "w_1,w_a,w_b\n"},
		{"weights " + model + " --count -1", cmdline.ExitUsage, "give from 1"},
		{"fit - --basis linear --prior lasso(lambda=16)", cmdline.ExitDone, "lasso(lambda=16)"},
		{"path - --prior lasso --lambdas 99,4", cmdline.ExitDone, "lambda,training_rmse,validation_rmse,best,w_1,w_a,w_b\n99,3.20156"},
		{"path -", cmdline.ExitUsage, "say which penalty"},
		{"path - --prior ard", cmdline.ExitFailed, "ridge, lasso or lq"},
		{"fit - --kernel rbf -o " + model, cmdline.ExitDone, "rbf"},
		{"weights " + model, cmdline.ExitFailed, "has no weights"},
	} {
		var stdout, stderr strings.Builder
		status := Run(t.Context(), strings.Fields(c.args), strings.NewReader(rows), &stdout, &stderr)
		if got := stdout.String() + stderr.String(); status != c.status || !strings.Contains(got, c.want) {
			t.Errorf("%s: status %d, want %d with %q in:\n%s", c.args, status, c.status, c.want, got)
		}
	}
}
