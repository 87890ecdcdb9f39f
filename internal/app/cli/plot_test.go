package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/internal/app/cmdline"
)

func pictureSession(t *testing.T) session {
	sales := "month,sales\n"
	for i := range 18 {
		sales += fmt.Sprintf("%d-%02d,%d\n", 2020+i/12, 1+i%12, 10+i+i%3)
	}
	s := newSession(t, map[string]string{"sales.csv": sales})
	s.text("fit sales.csv -o m")
	return s
}

func TestPicturesComeInTheFormatOfTheirName(t *testing.T) {
	s := pictureSession(t)
	for line, wants := range map[string][]string{
		"fit sales.csv --plot a.PNG":                                                         {"\x89PNG"},
		"plot m --kind residuals -o a.pdf":                                                   {"%PDF"},
		"forecast m --horizon 3 --level 80% --plot a.svg":                                    {"80% interval", "forecast 3 months ahead"},
		"plot m sales.csv --from 2021 --to 2025-06 -o a.svg":                                 {"test rows", ">2025<"},
		"plot m --y-range -500,500 --title Sales -o a.svg":                                   {">−400<", ">Sales<"},
		"plot --kernel rbf --from 0,0 --to 2,2 --count 1 -o a.svg":                           {"prior", "data:image/png"},
		"path sales.csv --prior ridge --plot a.svg":                                          {"validation error"},
		"report m --horizon 3 -o a.html":                                                     {"<h1>A model of sales", "leave-one-out"},
		"plot m --kind evidence --parameter noise=0.1:3 --parameter matern52.scale -o a.svg": {"over noise and matern52.scale"},
	} {
		s.text(line)
		file, err := os.ReadFile(line[strings.LastIndex(line, " ")+1:])
		for _, want := range wants {
			if err != nil || !strings.Contains(string(file), want) {
				t.Errorf("%s: the file lacks %q (%v)", line, want, err)
			}
		}
	}
}

// Where the input is absent, the complaint shows which was checked first.
func TestPictureMistakesAreCaughtBeforeTheWork(t *testing.T) {
	s := pictureSession(t)
	for line, want := range map[string]struct {
		status int
		text   string
	}{
		"fit absent.csv --plot a.jpg":          {cmdline.ExitUsage, "end it in .png"},
		"fit absent.csv --plot nowhere/a.png":  {cmdline.ExitFailed, "cannot write nowhere/a.png"},
		"fit absent.csv -o a.png --plot a.png": {cmdline.ExitUsage, "its own file"},
		"plot absent --kind residual -o a.png": {cmdline.ExitUsage, `did you mean "residuals"`},
		"report absent -o a.pdf":               {cmdline.ExitUsage, "end it in .html"},
		"plot -o a.png":                        {cmdline.ExitUsage, "either a MODEL"},
		"plot m --from yesterday -o a.png":     {cmdline.ExitUsage, "is no date"},
		"plot m --kind weights -o a.png":       {cmdline.ExitFailed, "this model has curve"},
	} {
		if status, _, stderr := s.run("", line); status != want.status || !strings.Contains(stderr, want.text) {
			t.Errorf("%s exited %d: %s", line, status, stderr)
		}
	}
	if files, _ := os.ReadDir("."); len(files) != 2 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestWhatAPictureCannotUseOrShowGetsAWarning(t *testing.T) {
	s := pictureSession(t)
	for line, want := range map[string]string{
		"plot m --count 2 -o a.svg":                                   "--count has no effect",
		"plot m --seed 2 -o a.svg":                                    "--seed has no effect",
		"plot m --parameter a --parameter b -o a.svg":                 "--parameter has no effect",
		"plot m --kind predicted -x month -o a.svg":                   "-x has no effect",
		"plot m --kind predicted --from 2021 -o a.svg":                "--from has no effect",
		"plot m --to 2022,5 -o a.svg":                                 "--to has no effect on this model's picture past its first value",
		"plot m --kind residuals --horizon 2 -o a.svg":                "--horizon has no effect",
		"plot --kernel rbf --level 50% -o a.svg":                      "--level has no effect on draws from a prior",
		"plot m --title 売上 -o a.pdf":                                  `a PDF cannot show "売上"`,
		"plot m --title 売上 -o a.svg":                                  "",
		"plot m --kind draws --count 2 --seed 2 --horizon 2 -o a.svg": "",
	} {
		if status, _, stderr := s.run("", line); status != 0 || (stderr == "") != (want == "") || want != "" && !strings.Contains(stderr, "warning: "+want) {
			t.Errorf("%s exited %d with %q, want %q", line, status, stderr, want)
		}
	}
}

func TestAPictureTakesALengthOfTimeForItsHorizon(t *testing.T) {
	s := pictureSession(t)
	s.text("plot m --horizon 1q -o time.svg")
	s.text("plot m --horizon 3 -o steps.svg")
	byTime, _ := os.ReadFile("time.svg")
	if bySteps, err := os.ReadFile("steps.svg"); err != nil || string(byTime) != string(bySteps) {
		t.Errorf("a quarter is drawn unlike three months (%v)", err)
	}
}

func TestAPictureCaptionsALogAxisAndWritesOutASmallWeight(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": "a,b,y\n1000,0,2\n2000,1,504\n3000,0,6\n4000,1,508\n5000,0,10\n6000,1,512.01\n"})
	s.text("fit t.csv --basis linear --prior flat -o linear")
	s.text("fit t.csv -x a --kernel rbf --transform log -o logged")
	for line, want := range map[string]string{"plot linear --kind weights": ">0.002", "plot logged": "y, log scale"} {
		s.text(line + " -o a.svg")
		if picture, _ := os.ReadFile("a.svg"); !strings.Contains(string(picture), want) {
			t.Errorf("%s does not show %q", line, want)
		}
	}
}
