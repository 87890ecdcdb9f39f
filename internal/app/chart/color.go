package chart

import (
	"image/color"
	"math"
)

func hex(rgb uint32) color.NRGBA {
	return color.NRGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 255}
}

// The hues are Okabe and Ito's, which stay distinct under each kind of colour
// blindness.
var (
	Blue      = hex(0x0072b2)
	Vermilion = hex(0xd55e00)
	Ink       = hex(0x20242a)
	Grey      = hex(0x8a9099)

	hues = []color.NRGBA{Blue, Vermilion, hex(0x009e73), hex(0xcc79a7), hex(0xe69f00), hex(0x56b4e9), Ink}

	paper     = hex(0xffffff)
	slate     = hex(0x555b64)
	gridColor = hex(0xe7e9ec)
)

// Hues is how many different colours Hue has.
const Hues = 7

// Hue is the colour of the ith member of a set.
func Hue(i int) color.NRGBA { return hues[i%Hues] }

// Tint is a colour at a strength from 0, which is white, to 1.
func Tint(c color.NRGBA, strength float64) color.NRGBA { return blend(paper, c, strength) }

// Translucent is a colour that lets through what is behind it.
func Translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(math.Round(255 * opacity))
	return c
}

func blend(a, b color.NRGBA, share float64) color.NRGBA {
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + share*(float64(b)-float64(a)))) }
	return color.NRGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 255}
}

// Ramp is a scale of colours, from low to high, through evenly spaced stops.
type Ramp []color.NRGBA

// The ramps. All but Opposed darken steadily, so they need no sense of hue.
// Cool and Warm follow ColorBrewer's YlGnBu and Oranges.
var (
	Cool    = Ramp{hex(0xffffd9), hex(0xc7e9b4), hex(0x7fcdbb), hex(0x41b6c4), hex(0x1d91c0), hex(0x225ea8)}
	Warm    = Ramp{hex(0xfff5eb), hex(0xfdd0a2), hex(0xfd8d3c), hex(0xd94801)}
	Opposed = Ramp{Tint(Blue, 0.55), paper, Tint(Vermilion, 0.55)}
)

func (r Ramp) at(share float64) color.NRGBA {
	place := share * float64(len(r)-1)
	i := min(int(place), len(r)-2)
	return blend(r[i], r[i+1], place-float64(i))
}
