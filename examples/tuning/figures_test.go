package main

import (
	"testing"

	"github.com/ockham-gp/ockham/examples/internal/gallery/gallerytest"
)

func TestFigures(t *testing.T) {
	gallerytest.Check(t, figures, "tuning")
}
