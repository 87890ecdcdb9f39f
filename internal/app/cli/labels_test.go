package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
)

func TestASavedModelAcceptsTheLabelsItWasTrainedOn(t *testing.T) {
	letters := []rune("aAéÅÅßẞİıſＡａ１ｶｷﾊﾞﾟカガパか\u3099゛ーｰ東京﨑神한ㄱﾡ①㈱￥〈\u0301\u3000\u00a0\u200b🙂")
	spellings := []func(string) string{strings.Clone, norm.NFC.String, norm.NFD.String, width.Narrow.String, width.Widen.String, strings.ToUpper}
	s := newSession(t, nil)
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		words := []string{"true", "", ""}
		for i := 1; i < len(words); i++ {
			for range 1 + random.IntN(4) {
				words[i] += string(letters[random.IntN(len(letters))])
			}
			words[i] += "ス"
		}
		text := "x,kind,y\n"
		for i := range 18 {
			label := spellings[i/3](words[i%3])
			text += fmt.Sprintf("%d,%s,%[2]s\n", i, label)
		}
		if err := os.WriteFile("t.csv", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		s.text("fit t.csv -x x,kind --classify --tune none -o m")
		s.near(s.json("update m t.csv -o m")["rows"], 36) // which refuses a new level or class
	}
}

func TestAModelKeepsLabelsThatFilesWouldMerge(t *testing.T) {
	s := newSession(t, nil)
	data := ockham.Data{
		X: mat.NewDense(4, 1, []float64{0, 1, 0, 1}), Y: []float64{1, 9, 1.1, 9.1},
		Inputs: []dataset.Column{{Name: "on", Levels: []string{"TRUE", "True"}}},
	}
	p, err := ockham.Fit(t.Context(), ockham.Model{}, data, ockham.Options{})
	if err == nil {
		err = p.Save("m")
	}
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(s.says("on\nTrue\nTRUE\n", "predict m -", 0, ""), "\n")
	if !strings.HasPrefix(rows[1], "True,9.0") || !strings.HasPrefix(rows[2], "TRUE,1.0") {
		t.Errorf("got %q, want about 9.05 and 1.05", rows)
	}
}

func TestANameMayHoldAQuote(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": `5","""a""","b,c",d,y` + "\n1,2,3,4,5\n2,1,4,4,7\n3,5,1,2,6\n"})
	for flags, want := range map[string]string{`-x 5"`: `5"`, `-x d,5" --categorical 5"`: `d, 5"`, `-x "a"`: `"a"`, `-x "b,c" -x "5"""`: `b,c, 5"`} {
		if got := s.text("fit t.csv --tune none " + flags); !strings.Contains(got, "from "+want+", on") {
			t.Errorf("%s gives %s", flags, got)
		}
	}
}

func TestColumnsThatBarelyVaryAreRefused(t *testing.T) {
	s := newSession(t, nil)
	for _, exponent := range []int{61, 170, 320} {
		text := fmt.Sprintf("a,b\n1,1e-%d\n2,3e-%[1]d\n3,2e-%[1]d\n", exponent)
		s.says(text, "fit - -y a", 1, "b varies by less than 1e-60")
		s.says(text, "fit - -y b", 1, "b varies by less than 1e-60")
	}
}
