package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/chart"
)

// markup would show as bold type, or ask for a file, if it did not stay text.
const markup = `<b>"&'</b><img src="missing.png">`

// waves has a positive target, which the last numeric input moves most.
func waves(rows int, inputs ...dataset.Column) ockham.Data {
	random, x, y := rand.New(rand.NewPCG(1, 0)), mat.NewDense(rows, len(inputs), nil), make([]float64, rows)
	for i := range y {
		y[i] = 10 + 0.1*random.NormFloat64()
		for d, input := range inputs {
			if input.Levels != nil {
				x.Set(i, d, float64(i%len(input.Levels)))
			} else {
				x.Set(i, d, 4*random.Float64())
			}
			y[i] += float64(d+1) * math.Sin(x.At(i, d))
		}
	}
	return ockham.Data{X: x, Y: y, Inputs: inputs, Target: "height"}
}

func named(names ...string) []dataset.Column {
	return apply(names, func(name string) dataset.Column { return dataset.Column{Name: name} })
}

// labelled cuts the target into classes of equal size.
func labelled(data ockham.Data, classes ...string) ockham.Data {
	sorted := slices.Sorted(slices.Values(data.Y))
	data.Labels = apply(data.Y, func(y float64) string { return classes[slices.Index(sorted, y)*len(classes)/len(sorted)] })
	data.Y = nil
	return data
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fit(t *testing.T, model ockham.Model, data ockham.Data, holdout float64) *ockham.Posterior {
	return must(ockham.Fit(t.Context(), model, data, ockham.Options{Holdout: holdout, Restarts: -1}))
}

// layers returns those of one type, from every panel.
func layers[L chart.Layer](f *Figure) (found []L) {
	for _, panel := range slices.Concat(f.chart.Rows...) {
		for i := 0; panel != nil && i < len(panel.Layers); i++ {
			if layer, ok := panel.Layers[i].(L); ok {
				found = append(found, layer)
			}
		}
	}
	return found
}

// texts returns a figure's text, having checked that its SVG is well formed.
func texts(t *testing.T, f *Figure) string {
	t.Helper()
	var svg bytes.Buffer
	if err := f.Write(&svg, SVG); err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for decoder := xml.NewDecoder(&svg); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		}
		if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "g", "path", "text", "image"}, token.Name.Local) {
				t.Errorf("the SVG has the element %s", token.Name.Local)
			}
			for _, attribute := range token.Attr {
				if attribute.Name.Local != "href" && (strings.Contains(attribute.Value, "NaN") || strings.Contains(attribute.Value, "Inf")) {
					t.Errorf("the SVG has %s=%.80q", attribute.Name.Local, attribute.Value)
				}
			}
		}
	}
}
