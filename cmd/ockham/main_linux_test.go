package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for the command.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "ockham" {
		main()
	}
	os.Exit(m.Run())
}

// prelude leaves a table t of three rows, a model m of it, and a long table.
const prelude = `
printf 'x,y\n1,2\n2,3\n3,5\n' >t; cp t copy
awk 'BEGIN { print "x,y"; for (i = 0; i < 20000; i++) print i "," i % 7 }' >long
unit="--kernel rbf(length=1,scale=1) --noise 1 --tune none"
ockham fit t $unit -o m >/dev/null 2>&1
await() { until ls -A | grep -q "$1"; do sleep 0.02; done; }
`

// inShell returns what a script prints, and the hidden files that it leaves.
func inShell(t *testing.T, script string) string {
	t.Helper()
	bin := t.TempDir()
	self, err := os.Executable()
	if err == nil {
		err = os.Symlink(self, filepath.Join(bin, "ockham"))
	}
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // only so that a hang is reported
	defer cancel()
	var said strings.Builder
	shell := exec.CommandContext(ctx, "sh", "-c", prelude+script+"\nls -A | grep '^[.]'; true")
	shell.Dir, shell.Env = t.TempDir(), append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"))
	shell.Stderr, shell.WaitDelay = &said, time.Second
	printed, err := shell.Output()
	if t.Log(&said); err != nil {
		t.Error(err)
	}
	return strings.Join(strings.Fields(string(printed)), " ")
}

func TestNoOutputDestroysAnotherFile(t *testing.T) {
	for _, line := range []string{
		"ockham fit - -o t <t",
		"ln -s t link; ockham predict m - -o link <t",
		"ln t hard; ockham fit t -o hard",
		"ockham fit /dev/stdin -o t <t",
		"ockham predict m t >>t",
		"ockham predict m - <t >>t",
		"ockham update m t -o t",
		"ln -s m m.png; ockham update m t -o other --plot m.png",
		"ockham predict m long --loss t -o t",
		"ockham forecast t --horizon 1 --save a -o a",
		"ln -s . here; ockham forecast t --horizon 1 --save a -o $PWD/here/a",
		"ln -s a a.png; ockham fit t -o a --plot a.png",
		"ockham forecast t --horizon 1 --save b >b",
		"ockham fit t -o /dev/stdout",
	} {
		if got := inShell(t, line+"; echo $?; cmp t copy 2>&1; test -e a && echo made"); got != "2" {
			t.Errorf("%s gave %q, want status 2 and no change", line, got)
		}
	}
}

func TestOutputsArrive(t *testing.T) {
	for script, want := range map[string]string{
		"echo kept >log; ockham predict m t -o /dev/stdout >>log; cut -d, -f1 log":              "kept x 1 2 3",
		"echo kept >log; ockham predict m t -o log >>log; cut -d, -f1 log":                      "kept x 1 2 3",
		"{ echo kept >&3; ockham predict m t -o /dev/fd/3; echo end >&3; } 3>f; cut -d, -f1 f":  "kept x 1 2 3 end",
		"mkfifo pipe; cut -d, -f1 pipe & ockham predict m t -o pipe; wait":                      "x 1 2 3",
		"ockham forecast t $unit --horizon 1 --save /dev/null -o /dev/null >/dev/null; echo $?": "0",
		"ockham help fit >fit; echo $?":                                                         "0",
	} {
		if got := inShell(t, script); got != want {
			t.Errorf("%s gave %q, want %q", script, got, want)
		}
	}
}

func TestUpdatesAtOnceAllArrive(t *testing.T) {
	const script = `ln -s m link
		for name in m link ./m m link ./m; do ockham update $name t -o $name >/dev/null & done; wait
		ockham show m --json | grep '^  "rows"'`
	if got := inShell(t, script); got != `"rows": 21,` {
		t.Errorf("got %q, want seven times three rows", got)
	}
}

func TestSignalsEndAStuckCommandCleanly(t *testing.T) {
	const input = "mkfifo pipe; exec 3<>pipe; "
	for script, want := range map[string]string{
		input + "env --default-signal ockham predict m pipe -o out & await tmp; kill -HUP $!":                "130",
		input + "ockham update m pipe -o m & await lock; kill $!":                                            "130",
		input + "ockham predict m long -o pipe & read line <&3; kill $!":                                     "130",
		input + "ockham predict m long >pipe 2>&1 & read line <&3; kill $!":                                  "130",
		input + "nohup ockham predict m - -o out <pipe 3>&- & await tmp; kill -HUP $!; cat t >&3; exec 3>&-": "0",
	} {
		if got := inShell(t, script+"; wait $!; echo $?"); got != want {
			t.Errorf("%s gave %q, want status %s and no hidden file", script, got, want)
		}
	}
}

func TestAFitPastTheProcessLimitIsRefused(t *testing.T) {
	t.Setenv("GOMAXPROCS", "2")                                  // with cgo each thread reserves addresses of its own
	for _, limit := range []string{"-v 3000000", "-d 1000000"} { // kilobytes; the fit needs 3.2 GB
		script := fmt.Sprintf("(ulimit %s; ockham fit long $unit --engine exact 2>said; echo $?); grep -c 'needs .* of memory' said", limit)
		if got := inShell(t, script); got != "1 1" {
			t.Errorf("ulimit %s gave %q, want status 1 and a refusal", limit, got)
		}
	}
}
