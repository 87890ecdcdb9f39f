package chart

import (
	"image/color"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// Liberation Sans has the widths of Arial and Helvetica, so an SVG looks much
// the same wherever it is opened.
var (
	regular = typeface(liberationsansregular.TTF, xfont.WeightNormal)
	bold    = typeface(liberationsansbold.TTF, xfont.WeightBold)
)

func typeface(file []byte, weight xfont.Weight) func() font.Face {
	return sync.OnceValue(func() font.Face {
		outlines, err := opentype.Parse(file)
		if err != nil {
			panic(err) // the font is compiled in
		}
		return font.Face{Font: font.Font{Typeface: "Liberation", Variant: "Sans", Weight: weight}, Face: outlines}
	})
}

// lettering is a style of text.
type lettering struct {
	typeface func() font.Face
	size     vg.Length
	color    color.Color
}

var (
	heading    = lettering{bold, 13, Ink}
	subheading = lettering{bold, 10, Ink}
	body       = lettering{regular, 10, Ink}
	faint      = lettering{regular, 10, slate}
	small      = lettering{regular, 9, slate}
)

// Alignments, as the share of a text that lies left of its anchor.
const (
	flushLeft  vg.Length = 0
	centred    vg.Length = 0.5
	flushRight vg.Length = 1
)

func (l lettering) face() font.Face {
	face := l.typeface()
	face.Font.Size = l.size
	return face
}

func (l lettering) lines(count int) vg.Length { return 1.3 * l.size * vg.Length(count) }

// width allows for what a browser will put in the place of a character that the font lacks.
func (l lettering) width(text string) vg.Length {
	face := l.face()
	total := face.Width(text)
	for _, r := range text {
		if lacks(r) {
			total += l.size*substituteWidth(r) - face.Width(string(r))
		}
	}
	return total
}

func lacks(r rune) bool {
	if r <= unicode.MaxASCII {
		return false
	}
	glyph, err := regular().Face.GlyphIndex(nil, r)
	return err != nil || glyph == 0
}

// substituteWidth is typical of common fonts, as a share of the size. An SVG stretches its
// text to this, so it has to be near.
func substituteWidth(r rune) vg.Length {
	const firstSquare = 0x2e80 // of the scripts of East Asia, and then the emoji
	switch {
	case unicode.In(r, unicode.Mn, unicode.Cf):
		return 0
	case unicode.Is(unicode.Arabic, r):
		return 0.48
	case r >= firstSquare || unicode.Is(unicode.So, r):
		return 1
	}
	return 0.6
}

// Clean makes text one line of visible characters, and the joiners that shape them. It
// drops what XML forbids and what would reorder the text around it.
func Clean(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || unicode.IsSpace(r) || unicode.Is(unicode.Join_Control, r) {
			return r
		}
		return -1
	}, text)), " ")
}

// Illegible lists the labels that only a browser can set: the font lacks their letters, or they
// run from right to left. A text that is so only by quoting another is left out.
func (f *Figure) Illegible() []string {
	texts := []string{f.Title, f.Note}
	for _, k := range f.keys() {
		texts = append(texts, k.label)
	}
	for _, p := range f.Panels() {
		texts = slices.Concat(texts, []string{p.Title, p.X.Label, p.Y.Label}, p.X.Levels, p.Y.Levels)
		for _, layer := range p.Layers {
			switch layer := layer.(type) {
			case Field:
				texts = append(texts, layer.Label)
			case Dots:
				texts = append(texts, layer.Names...)
			}
		}
	}
	slices.SortStableFunc(texts, func(a, b string) int { return len(a) - len(b) })
	var found []string
	for _, text := range texts {
		rest := Clean(text)
		for _, label := range slices.Backward(found) {
			rest = strings.ReplaceAll(rest, label, "")
		}
		if strings.ContainsFunc(rest, func(r rune) bool { return lacks(r) || unicode.Is(unicode.Hebrew, r) }) {
			found = append(found, Clean(text))
		}
	}
	return found
}

// shorten cuts from the middle, since similar names tend to differ at an end.
func (l lettering) shorten(text string, room vg.Length) string {
	const mostRunes = 400
	runes := []rune(Clean(text))
	if len(runes) <= mostRunes && l.width(string(runes)) <= room {
		return string(runes)
	}
	cut := func(kept int) string { return string(runes[:kept-kept/3]) + "…" + string(runes[len(runes)-kept/3:]) }
	return cut(sort.Search(min(len(runes), mostRunes)-1, func(kept int) bool { return l.width(cut(kept+1)) > room }))
}

// wrap breaks text at spaces, and shortens what the last line cannot hold.
func (l lettering) wrap(text string, room vg.Length, most int) []string {
	var lines []string
	for words := strings.Fields(Clean(text)); len(words) > 0; {
		count := len(words)
		if len(lines) < most-1 {
			count = 1
			for count < len(words) && l.width(strings.Join(words[:count+1], " ")) <= room {
				count++
			}
		}
		lines, words = append(lines, l.shorten(strings.Join(words[:count], " "), room)), words[count:]
	}
	return lines
}

// write centres a line of clean text on the anchor's height.
func (l lettering) write(c vg.Canvas, anchor vg.Point, align vg.Length, text string) {
	if text != "" {
		c.SetColor(l.color)
		c.FillString(l.face(), vg.Point{X: anchor.X - align*l.width(text), Y: anchor.Y - 0.35*l.size}, text)
	}
}

// upright writes from bottom to top.
func (l lettering) upright(c vg.Canvas, middle vg.Point, text string) {
	if text != "" {
		c.Push()
		c.Translate(middle)
		c.Rotate(math.Pi / 2)
		l.write(c, vg.Point{}, centred, text)
		c.Pop()
	}
}

// block writes lines down from a corner, and returns the height below them.
func (l lettering) block(c vg.Canvas, corner vg.Point, lines []string) vg.Length {
	for i, line := range lines {
		l.write(c, corner.Sub(vg.Point{Y: l.lines(i) + l.lines(1)/2}), flushLeft, line)
	}
	return corner.Y - l.lines(len(lines))
}
