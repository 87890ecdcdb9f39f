package chart

import (
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"maps"
	"slices"
)

// paletted reduces an opaque image to 256 colours, which makes its file a third
// of the size. Flat areas keep their colours. The rest are taken from the
// commonest down, passing over any that is near to one already taken.
func paletted(picture *image.RGBA) *image.Paletted {
	pixel := func(i int) uint32 { return binary.BigEndian.Uint32(picture.Pix[4*i:]) >> 8 }
	result, counts := image.NewPaletted(picture.Rect, nil), map[uint32]int{}
	// Most of a picture is runs of one colour, and a run needs one look-up.
	runs := func(visit func(rgb uint32, from, to int)) {
		for from, to := 0, 0; from < len(result.Pix); from = to {
			for to < len(result.Pix) && pixel(to) == pixel(from) {
				to++
			}
			visit(pixel(from), from, to)
		}
	}
	runs(func(rgb uint32, from, to int) { counts[rgb] += to - from })
	commonest := slices.SortedFunc(maps.Keys(counts), func(a, b uint32) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	var taken []color.NRGBA
	for near := 32; taken == nil || len(taken) > 256; near += near / 2 {
		taken = taken[:0]
		for i := 0; i < len(commonest) && len(taken) <= 256; i++ {
			flat := i < 128 && counts[commonest[i]] > len(result.Pix)/1000
			if _, distance := nearest(taken, hex(commonest[i])); flat || distance > near {
				taken = append(taken, hex(commonest[i]))
			}
		}
	}
	places := map[uint32]uint8{}
	for _, rgb := range commonest {
		place, _ := nearest(taken, hex(rgb))
		places[rgb] = uint8(place)
	}
	runs(func(rgb uint32, from, to int) {
		for place := places[rgb]; from < to; from++ {
			result.Pix[from] = place
		}
	})
	for _, c := range taken {
		result.Palette = append(result.Palette, c)
	}
	return result
}

// nearest returns the index of the colour most like c, and its squared distance.
func nearest(colors []color.NRGBA, c color.NRGBA) (index, distance int) {
	distance = 1 << 30
	for i, other := range colors {
		r, g, b := int(c.R)-int(other.R), int(c.G)-int(other.G), int(c.B)-int(other.B)
		if d := r*r + g*g + b*b; d < distance {
			index, distance = i, d
		}
	}
	return index, distance
}
