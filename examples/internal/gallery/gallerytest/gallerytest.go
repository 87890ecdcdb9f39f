// Package gallerytest checks that an example makes its figures.
package gallerytest

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/ockham-gp/ockham/examples/internal/gallery"
)

// Check wants exactly the named pictures, each with something drawn in it.
func Check(t *testing.T, figures gallery.Figures, names ...string) {
	t.Helper()
	t.Parallel()
	folder := t.TempDir()
	if err := gallery.Draw(t.Context(), folder, figures); err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir(folder); len(files) != len(names) {
		t.Errorf("made %v, want %v", files, names)
	}
	for _, name := range names {
		file, err := os.ReadFile(filepath.Join(folder, name+".png"))
		if err != nil {
			t.Fatal(err)
		}
		picture, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		if share := coloured(picture); share < 0.005 {
			t.Errorf("%s has colour in only %.2f%% of its area", name, 100*share)
		}
	}
}

// coloured measures the data, since axes and text are grey.
func coloured(picture image.Image) float64 {
	const stride, vivid = 3, 0x1800
	var found, all float64
	for y := 0; y < picture.Bounds().Dy(); y += stride {
		for x := 0; x < picture.Bounds().Dx(); x += stride {
			if r, g, b, _ := picture.At(x, y).RGBA(); max(r, g, b)-min(r, g, b) > vivid {
				found++
			}
			all++
		}
	}
	return found / all
}
