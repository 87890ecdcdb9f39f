package figure

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/text/words"
)

func page(t *testing.T, p *ockham.Posterior, options Options) string {
	var html strings.Builder
	if err := Report(t.Context(), &html, p, options); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func TestAReportSaysWhatItsScoresAreOf(t *testing.T) {
	data, test := waves(12, named("a")...), waves(30, named("a")...)
	whole, part := fit(t, ockham.Model{}, data, 0), fit(t, ockham.Model{}, data, 0.25)
	leftOut := must(ockham.CrossValidate(t.Context(), ockham.Model{}, data, ockham.Folds{LeaveOneOut: true}, ockham.Options{Restarts: -1}))
	for html, wants := range map[string][]string{
		page(t, whole, Options{}):           {"leave-one-out", "over 12 rows", ">" + words.Number(leftOut.RMSE) + "<", ">" + words.Number(leftOut.MAE) + "<"},
		page(t, part, Options{}):            {"held-out rows, over 3 rows", ">" + words.Number(part.Summary().Holdout.NLPD) + "<"},
		page(t, part, Options{Test: &test}): {"test rows, over 30 rows", ">" + words.Number(must(part.Score(t.Context(), test)).RMSE) + "<"},
		page(t, fit(t, ockham.Model{}, labelled(data, "no", "yes"), 0), Options{}): {"training rows", "flatters", "Log loss"},
	} {
		for _, want := range wants {
			if !strings.Contains(html, want) {
				t.Errorf("a report lacks %q, of %q", want, wants)
			}
		}
	}
}

// collisions lists an SVG's texts that overlap another or leave the page, as the
// browser sets them. The boxes include the space between lines, hence the slack.
const collisions = `{
	const page = document.documentElement.getBoundingClientRect(), slack = 1.5;
	const texts = [...document.querySelectorAll("text")], boxes = texts.map(text => text.getBoundingClientRect());
	const meet = (a, b) => a !== b && Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack;
	const bad = a => a.left < page.left || a.right > page.right || a.bottom > page.bottom || boxes.some(b => meet(a, b));
	texts.length < 20 ? "too few texts" : texts.filter((_, i) => bad(boxes[i])).map(text => text.textContent).join(" | ")
}`

func TestInChromium(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	long := strings.Repeat("a_long_name_", 12)
	data := waves(24, named(long+"1", long+"2", markup, "idle")...)
	data.Target = "height " + markup
	for i := range data.Y {
		data.X.(*mat.Dense).Set(i, 3, 1) // which earns a warning
	}
	p := fit(t, ockham.Model{}, data, 0)
	fetched := func(own string) []string {
		return slices.DeleteFunc(b.requested, func(address string) bool { return address == own || strings.HasPrefix(address, "data:") })
	}
	if others := fetched(b.open("control.html", []byte(markup))); len(others) != 1 {
		t.Fatalf("a page that asks for one file was seen to ask for %v", others)
	}
	b.call("Emulation.setDeviceMetricsOverride", object{"width": 400, "height": 800, "deviceScaleFactor": 1, "mobile": false}, nil)
	if others := fetched(b.open("report.html", []byte(page(t, p, Options{})))); len(others) > 0 {
		t.Errorf("the report asks for %v", others)
	}
	for script, want := range map[string]any{
		`document.title`: "A model of height " + markup,
		`[...document.querySelectorAll("h2")].map(h => h.textContent).join()`:   "Warnings,What was found,How well it predicts,The model",
		`document.querySelectorAll("b, script").length`:                         0.0,
		`[...document.images].map(i => i.naturalWidth > 0 && i.alt != "") + ""`: "true,true,true,true",
		`document.documentElement.scrollWidth <= innerWidth`:                    true,
	} {
		if got := b.evaluate(script); got != want {
			t.Errorf("%s is %v, want %v", script, got, want)
		}
	}
	var svg bytes.Buffer
	if err := must(New(t.Context(), p, Options{})).Write(&svg, SVG); err != nil {
		t.Fatal(err)
	}
	if b.open("overview.svg", svg.Bytes()); b.evaluate(collisions) != "" {
		t.Errorf("these texts of the overview collide: %v", b.evaluate(collisions))
	}
}
