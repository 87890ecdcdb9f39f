package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"strings"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

const pixelsPerPoint = 2

// PNG writes the figure as an image 1,280 pixels wide.
func (f *Figure) PNG(w io.Writer) error {
	p := f.layOut()
	canvas := vgimg.NewWith(vgimg.UseWH(width, p.height), vgimg.UseDPI(72*pixelsPerPoint))
	p.draw(canvas)
	return png.Encode(w, canvas.Image())
}

// svgRepairs name fonts for readers who lack ours, and give embedded images
// their true type. Each pattern holds a quote, which in users' text is escaped.
var svgRepairs = strings.NewReplacer(
	`style="font-family:Liberation Sans;`, `style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
	`href="data:image/jpg;`, `href="data:image/png;`,
)

// SVG writes the figure as a drawing whose text can be selected.
func (f *Figure) SVG(w io.Writer) error {
	p := f.layOut()
	canvas := vgsvg.New(width, p.height)
	p.draw(canvas)
	var text bytes.Buffer
	if _, err := canvas.WriteTo(&text); err != nil {
		return err
	}
	_, err := svgRepairs.WriteString(w, text.String())
	return err
}

// PDF writes the figure as a page of its own size.
func (f *Figure) PDF(w io.Writer) error {
	p := f.layOut()
	canvas := pdfCanvas{vgpdf.New(width, p.height)}
	p.draw(canvas)
	_, err := canvas.WriteTo(w)
	return err
}

// pdfCanvas makes up for two faults of vgpdf: it garbles text outside ASCII, and
// darkens translucent colours.
type pdfCanvas struct{ *vgpdf.Canvas }

// unmultiplied reports its channels as they are, which is how vgpdf reads them.
type unmultiplied color.NRGBA

func (c unmultiplied) RGBA() (r, g, b, a uint32) { return color.RGBA(c).RGBA() }

func (c pdfCanvas) SetColor(fill color.Color) {
	c.Canvas.SetColor(unmultiplied(color.NRGBAModel.Convert(fill).(color.NRGBA)))
}

// DrawImage keeps the last colour's opacity from fading the image.
func (c pdfCanvas) DrawImage(box vg.Rectangle, picture image.Image) {
	c.SetColor(paper)
	c.Canvas.DrawImage(box, picture)
}

// FillString draws the outlines of the letters.
func (c pdfCanvas) FillString(face font.Face, origin vg.Point, text string) {
	const em = 2048
	var buffer sfnt.Buffer
	var path vg.Path
	for i, r := range text {
		glyph, _ := face.Face.GlyphIndex(&buffer, r) // on failure it is 0, the font's empty box
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, em, nil)
		corner := origin.Add(vg.Point{X: face.Width(text[:i]+string(r)) - face.Width(string(r))})
		at := func(p fixed.Point26_6) vg.Point {
			return corner.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / em))
		}
		for _, s := range segments {
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(at(s.Args[0]))
			case sfnt.SegmentOpLineTo:
				path.Line(at(s.Args[0]))
			default: // TrueType's curves are quadratic, and PDF's are cubic
				from, control, to := path[len(path)-1].Pos, at(s.Args[0]).Scale(2.0/3), at(s.Args[1])
				path.CubeTo(from.Scale(1.0/3).Add(control), to.Scale(1.0/3).Add(control), to)
			}
		}
	}
	c.Fill(path)
}
