package chart

import (
	"fmt"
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
	return png.Encode(w, paletted(canvas.Image().(*image.RGBA)))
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
	canvas := &svgCanvas{Canvas: vgsvg.New(width, p.height)}
	p.draw(canvas)
	var text strings.Builder
	if _, err := canvas.WriteTo(&text); err != nil {
		return err
	}
	// Users' text cannot open an element, so these are exactly the texts drawn.
	pieces := strings.Split(text.String(), "<text ")
	for i, length := range canvas.lengths {
		pieces[i] += fmt.Sprintf(`<text textLength="%.1f" lengthAdjust="spacingAndGlyphs" `, length)
	}
	_, err := svgRepairs.WriteString(w, strings.Join(pieces, ""))
	return err
}

// svgCanvas notes each text's length. Stating it keeps the layout even for a
// reader whose only fonts are wider than ours.
type svgCanvas struct {
	*vgsvg.Canvas
	lengths []vg.Length
}

func (c *svgCanvas) FillString(face font.Face, origin vg.Point, text string) {
	c.lengths = append(c.lengths, lettering{typeface: func() font.Face { return face }, size: face.Font.Size}.width(text))
	c.Canvas.FillString(face, origin, text)
}

// PDF writes the figure as a page of its own size.
func (f *Figure) PDF(w io.Writer) error {
	p := f.layOut()
	canvas := pdfCanvas{vgpdf.New(width, p.height)}
	p.draw(canvas)
	_, err := canvas.WriteTo(w)
	return err
}

// pdfCanvas makes up for three faults of vgpdf: it garbles text outside ASCII,
// darkens translucent colours, and draws images upside down.
type pdfCanvas struct{ *vgpdf.Canvas }

// unmultiplied reports its channels as they are, which is how vgpdf reads them.
type unmultiplied color.NRGBA

func (c unmultiplied) RGBA() (r, g, b, a uint32) { return color.RGBA(c).RGBA() }

func (c pdfCanvas) SetColor(fill color.Color) {
	c.Canvas.SetColor(unmultiplied(color.NRGBAModel.Convert(fill).(color.NRGBA)))
}

func (c pdfCanvas) DrawImage(box vg.Rectangle, picture image.Image) {
	c.SetColor(paper) // or the last colour's opacity would fade the image
	c.Push()
	c.Translate(vg.Point{Y: box.Min.Y + box.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(box, picture)
	c.Pop()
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
