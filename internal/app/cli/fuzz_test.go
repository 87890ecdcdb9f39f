package cli

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"
)

// FuzzFlags gives any text to each flag that has a grammar of its own.
func FuzzFlags(f *testing.F) {
	const (
		rows     = "day,k,x,y\n2024-01-30,a,1,3\n2024-01-31,b,2,5\n2024-02-01,a,4,4\n2024-02-02,b,3,7\n2024-02-03,a,5,6\n"
		series   = "forecast - -x day --kernel matern32 --tune none "
		forecast = series + "--horizon 2 "
		saved    = "../../../testdata/v2/"
	)
	flags := []struct{ line, seed string }{
		{series + "--horizon", "2w"}, {forecast + "--every", "2d"}, {forecast + "--totals", "month"},
		{forecast + "--exclude", "2024-01..2024-01-31T12:00"}, {forecast + "--bounds", "0:7"},
		{"fit - --tune none --kernel", "damped(damping=2d, on=[day]) * loadings(weights=[1, -2], on=[k]) + periodic(period=fixed(7d), on=[day])"},
		{"fit - --tune none --basis", `interactions + days(["DE", "12-24", "day -1", "fair: 2024-02-01..2024-02-02"], shifts=[-1, 0])`},
		{"predict " + saved + "weights.ockham --grid site --grid", "x=0:1:3|7"},
		{"predict " + saved + "statespace.ockham --grid", "month=2024-01:2024-03-31:3"},
		{"suggest - -x k,x --minimize --vary", "x=int(log(1:8))"}, {"suggest - -x k,x --minimize --vary", "k=a|b|c"},
		{"suggest - -x k --minimize --vary k=a|b|c --require", "x<=3"},
	}
	for i, flag := range flags {
		f.Add(uint8(i), flag.seed)
	}
	unfit := regexp.MustCompile(`\x1b|%!\w|strconv\.|runtime error|NaN`)
	f.Fuzz(func(t *testing.T, i uint8, value string) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second) // some texts rightly ask for hours of work
		defer cancel()
		flag := flags[int(i)%len(flags)]
		var stdout, stderr strings.Builder
		status := Run(ctx, append(strings.Fields(flag.line), value), strings.NewReader(rows), &stdout, &stderr)
		if value == flag.seed && status != 0 && ctx.Err() == nil {
			t.Errorf("%s %q exited %d: %s", flag.line, value, status, &stderr)
		}
		if found := unfit.FindString(stdout.String() + stderr.String()); found != "" && !strings.Contains(strings.ToLower(value), strings.ToLower(found)) {
			t.Errorf("%s %q printed %q: %s", flag.line, value, found, &stderr)
		}
	})
}
