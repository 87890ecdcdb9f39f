// Package gallery saves an example's figures in the folder that -figures names.
package gallery

import (
	"cmp"
	"context"
	"flag"
	"os"
	"path/filepath"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
)

// Folder reads the command line. It returns "" if no figures are wanted.
func Folder() string {
	folder := flag.String("figures", "", "draw the example's figures in this `folder`")
	flag.Parse()
	return *folder
}

// Figures makes an example's figures and saves them to the page.
type Figures func(context.Context, *Page) error

// Draw calls figures, if there is a folder for them.
func Draw(ctx context.Context, folder string, figures Figures) error {
	if folder == "" {
		return nil
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	page := &Page{ctx: ctx, folder: folder}
	err := figures(ctx, page)
	return cmp.Or(page.err, err)
}

// Page remembers its first error, so that figures can be nested in one expression.
type Page struct {
	ctx    context.Context
	folder string
	err    error
}

// Keep takes the results of any call that makes a figure.
func (p *Page) Keep(f *figure.Figure, err error) *figure.Figure {
	p.err = cmp.Or(p.err, err)
	return f
}

// Model is [figure.New].
func (p *Page) Model(model *ockham.Posterior, options figure.Options) *figure.Figure {
	return p.Keep(figure.New(p.ctx, model, options))
}

// Grid is [figure.Grid].
func (p *Page) Grid(title string, columns int, figures ...*figure.Figure) *figure.Figure {
	return p.Keep(figure.Grid(title, columns, figures...))
}

// Save writes NAME.png.
func (p *Page) Save(name string, f *figure.Figure) {
	if p.err == nil {
		p.err = f.Save(filepath.Join(p.folder, name+".png"))
	}
}
