package figure

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"sync"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/chart"
)

//go:embed report.html
var reportSource string

var reportTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(template.FuncMap{"clean": chart.Clean}).Parse(reportSource))
})

type report struct {
	Title    string
	Sections []section
}

type section struct {
	Heading    string
	Alert      bool
	Paragraphs []string
	Items      []string
	Tables     []table
	Pictures   []picture
}

type table struct {
	Caption string
	Head    []string
	Rows    [][]string
	numbers int // of columns, after the first
}

// IsNumber tells the template which columns to align.
func (t table) IsNumber(column int) bool { return column > 0 && column <= t.numbers }

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

type picture struct {
	Source template.URL
	Words  string
}

// Report writes one page of HTML on a model: what was found, in words; warnings;
// validation; pictures; and the parameters. The page has no scripts and needs no
// other file, nor a network. A series also gets its forecast as a table, and if it
// has regular dates it needs no Horizon for that.
//
// It never fits again: validation is on the rows described under [Kind], and the
// page says which. Of the options it uses Title, Level, Horizon and Test.
func Report(ctx context.Context, w io.Writer, p *ockham.Posterior, options Options) error {
	s, err := newScene(ctx, p, Options{Level: options.Level, Horizon: options.Horizon, Test: options.Test})
	if err != nil {
		return err
	}
	if s.Horizon == 0 {
		if err := s.continueBy(s.usualHorizon()); err != nil {
			return err
		}
	}
	t, err := s.runTrial()
	if err != nil {
		return err
	}
	found, validation, model := s.findings(), s.validation(t), s.specification()
	const quickRows = 400 // the evidence surface then takes a second or two
	for _, wanted := range []struct {
		kind    Kind
		section *section
		when    bool
	}{
		{Auto, &found, true},
		{Effects, &found, s.hasDrivers()},
		{Components, &found, len(s.summary.Explanation) > 1},
		{Predicted, &validation, s.hasDrivers() || len(s.shown) == 1 || len(s.shown) == 2 && (s.hasPlane() || s.hasCurvesByLevel())},
		{Residuals, &validation, true},
		{Calibration, &validation, true},
		{Weights, &model, true},
		{Evidence, &model, s.summary.Rows <= quickRows && s.summary.EvidenceKind == ockham.EvidenceExact},
	} {
		if kind := kindNamed(wanted.kind); wanted.when && kind.suits(s) {
			if err := wanted.section.addPicture(s, kind); err != nil {
				return err
			}
		}
	}
	page := report{Title: cmp.Or(options.Title, "A model of "+s.summary.Target), Sections: []section{found, validation, model}}
	if s.Horizon > 0 {
		forecast, err := s.forecastSection()
		if err != nil {
			return err
		}
		page.Sections = slices.Insert(page.Sections, 1, forecast)
	}
	if len(s.summary.Warnings) > 0 {
		page.Sections = slices.Insert(page.Sections, 0, section{Heading: "Warnings", Alert: true, Items: apply(s.summary.Warnings, sentence)})
	}
	return cmp.Or(ctx.Err(), reportTemplate().Execute(w, page))
}

// addPicture embeds a picture as an image, in which a browser runs nothing.
func (to *section) addPicture(s *scene, k kind) error {
	c, err := k.draw(s)
	if err != nil {
		return fmt.Errorf("drawing the report's %s picture: %w", k.name, err)
	}
	return to.embed(c)
}

func (to *section) embed(c chart.Figure) error {
	var svg bytes.Buffer
	if err := c.SVG(&svg); err != nil {
		return err
	}
	source := template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()))
	to.Pictures = append(to.Pictures, picture{source, paragraph(c.Title+".", c.Note)})
	return nil
}
