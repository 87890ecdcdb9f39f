package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/ockham-gp/ockham/dataset"
)

func labels(axis Axis, length vg.Length) string {
	s := newScale(axis, newSpan(axis))
	s.fit(length, true)
	var all []string
	for _, t := range s.ticks {
		all = append(all, t.oneLine())
	}
	return strings.Join(all, "|")
}

func TestTicksAreRoundAndSayEachContextOnce(t *testing.T) {
	dates := func(from, to string) Axis {
		start, _ := time.Parse(time.DateTime, from)
		end, _ := time.Parse(time.DateTime, to)
		calendar := &dataset.Calendar{Origin: start}
		return Axis{Calendar: calendar, Max: calendar.Years(end)}
	}
	for want, axis := range map[string]Axis{
		"−0.4|−0.2|0|0.2|0.4":                       {Min: -0.45, Max: 0.45},
		"0|20,000|40,000|60,000":                    {Min: 0, Max: 7e4},
		"0|2 million|4 million|6 million":           {Min: 0, Max: 7e6},
		"0|500,000|1 million|1.5 million":           {Min: 0, Max: 1.7e6},
		"−1 billion|−500 million|0":                 {Min: -1.2e9, Max: 2e8},
		"1.01 trillion|1.02 trillion|1.03 trillion": {Min: 1.005e12, Max: 1.035e12},
		"6,000,100|6,000,200|6,000,300":             {Min: 6000050, Max: 6000350},
		"0|2e15|4e15|6e15":                          {Min: 0, Max: 7e15},
		"10,000|1 million|100 million":              {Min: 2e3, Max: 2e9, Log: true},
		"2021|2022":                                 {Min: 2020.9, Max: 2022.1, Step: 1},
		"2e−9|4e−9|6e−9|8e−9":                       {Min: 1e-9, Max: 9e-9},
		"0%|20%|40%|60%|80%|100%":                   {Max: 1, Percent: true},
		"0.01|0.1|1|10|100":                         {Min: 0.01, Max: 100, Log: true},
		"1950|1952|1954|1956|1958|1960":             dates("1949-01-01 00:00:00", "1961-06-01 00:00:00"),
		"2023 Nov|2024 Jan|Mar|May|Jul":             dates("2023-09-10 00:00:00", "2024-08-20 00:00:00"),
		"2024 22 Feb|1 Mar|8 Mar|15 Mar":            dates("2024-02-19 00:00:00", "2024-03-18 00:00:00"),
		"28 Feb 2024 12:00|29 Feb 2024 00:00|12:00": dates("2024-02-28 07:00:00", "2024-02-29 17:00:00"),
	} {
		if got := labels(axis, 300); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// textBoxes replays a figure, and returns where each text lies.
func textBoxes(f *Figure) (boxes []vg.Rectangle, texts []string, height vg.Length) {
	var canvas recorder.Canvas
	p := f.layOut()
	p.draw(&canvas)
	var turned *vg.Point
	for _, action := range canvas.Actions {
		switch a := action.(type) {
		case *recorder.Translate:
			turned = &a.Point
		case *recorder.Pop:
			turned = nil
		case *recorder.FillString:
			style := lettering{typeface: regular, size: a.Size}
			if a.Font.Weight != regular().Font.Weight {
				style.typeface = bold
			}
			box := vg.Rectangle{Min: a.Point.Sub(vg.Point{Y: 0.2 * a.Size}), Max: a.Point.Add(vg.Point{X: style.width(a.String), Y: 0.75 * a.Size})}
			if turned != nil {
				box = vg.Rectangle{Min: turned.Add(vg.Point{X: -box.Max.Y, Y: box.Min.X}), Max: turned.Add(vg.Point{X: -box.Min.Y, Y: box.Max.X})}
			}
			boxes, texts = append(boxes, box), append(texts, a.String)
		}
	}
	return boxes, texts, p.height
}

func randomFigure(random *rand.Rand) *Figure {
	name := func() string {
		return strings.Repeat([]string{"x", "Wide name ", "温度", "i"}[random.IntN(4)], 1+random.IntN(30))
	}
	axis := func() (Axis, []float64) {
		size := math.Pow10(random.IntN(24) - 12)
		low := size * random.NormFloat64() * math.Pow10(random.IntN(8))
		a, ends := Axis{Label: name()}, []float64{low, low + size*float64(random.IntN(9))}
		switch random.IntN(5) {
		case 0:
			a.Calendar, ends = &dataset.Calendar{Origin: time.Unix(random.Int64N(2e9), 0).UTC()}, []float64{0, math.Pow(10, 11*random.Float64()-8)}
		case 1:
			a.Log, ends = true, []float64{size, size * math.Pow(10, 0.1+12*random.Float64())}
		}
		return a, ends
	}
	columns, panels := 1+random.IntN(3), make([]*Panel, 1+random.IntN(4))
	for i := range panels {
		across, x := axis()
		up, y := axis()
		panels[i] = &Panel{Title: name(), X: across, Y: up, Shape: Shape(random.IntN(3))}
		if random.IntN(4) == 0 {
			panels[i].Y = Axis{Label: name(), Levels: slices.Repeat([]string{name()}, 1+random.IntN(12))}
		}
		for range random.IntN(12) {
			panels[i].Add(Line{Pen{Label: name()}, x, y})
		}
	}
	return &Figure{Title: name(), Note: name() + name(), Rows: Grid(columns, panels...)}
}

func TestNoTextOverlapsOrLeavesThePage(t *testing.T) {
	for seed := range uint64(80) {
		boxes, texts, height := textBoxes(randomFigure(rand.New(rand.NewPCG(seed, 0))))
		for i, a := range boxes {
			if !(a.Min.X >= 0 && a.Min.Y >= 0 && a.Max.X <= width && a.Max.Y <= height) {
				t.Errorf("seed %d: %q leaves the page", seed, texts[i])
			}
			for j, b := range boxes[:i] {
				if a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y {
					t.Errorf("seed %d: %q overlaps %q", seed, texts[i], texts[j])
				}
			}
		}
	}
}

func TestAContourOfTheRadiusIsACircle(t *testing.T) {
	var mesh Mesh
	var z []float64
	for i := range 41 {
		mesh.X = append(mesh.X, float64(i)/10-2)
		for j := range 41 {
			z = append(z, math.Hypot(float64(i)/10-2, float64(j)/10-2))
		}
	}
	mesh.Y = mesh.X
	var canvas recorder.Canvas
	axis := scale{low: -2, high: 2, length: 400}
	a := &area{x: axis, y: axis}
	a.Canvas.Canvas, a.Max = &canvas, vg.Point{X: 400, Y: 400}
	Contour{Mesh: mesh, Z: z, Level: 1.25}.draw(a)
	var length float64
	path := canvas.Actions[len(canvas.Actions)-1].(*recorder.Stroke).Path
	for i, step := range path {
		if radius := math.Hypot(float64(step.Pos.X-200), float64(step.Pos.Y-200)); math.Abs(radius-125) > 0.2 {
			t.Fatalf("a point lies at radius %g", radius)
		}
		if step.Type == vg.LineComp {
			length += math.Hypot(float64(step.Pos.X-path[i-1].Pos.X), float64(step.Pos.Y-path[i-1].Pos.Y))
		}
	}
	if math.Abs(length/(2*math.Pi*125)-1) > 0.002 {
		t.Errorf("its length is %g", length)
	}
}

// A field that is high only at the top left must be dark only there.
func TestAFieldIsTheRightWayUp(t *testing.T) {
	field := Field{Mesh: Mesh{[]float64{0, 1}, []float64{0, 1}}, Z: []float64{0, 1, 0, 0}, Steps: []float64{0, 0.4, 1}, Ramp: Ramp{paper, Blue}}
	f := &Figure{Rows: Grid(1, &Panel{Layers: []Layer{field}})}
	check := func(t *testing.T, file []byte) {
		picture, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		size := picture.Bounds().Size()
		for place, want := range map[image.Point]color.NRGBA{{3, 3}: Blue, {3, 15}: paper, {15, 3}: paper} {
			if got := color.NRGBAModel.Convert(picture.At(size.X*place.X/20, size.Y*place.Y/20)); got != want {
				t.Errorf("at %v twentieths it is %v, want %v", place, got, want)
			}
		}
	}
	t.Run("PNG", func(t *testing.T) {
		var file bytes.Buffer
		if err := f.PNG(&file); err != nil {
			t.Fatal(err)
		}
		check(t, file.Bytes())
	})
	t.Run("PDF", func(t *testing.T) {
		if _, err := exec.LookPath("pdftoppm"); err != nil {
			t.Skip("pdftoppm is not on the PATH")
		}
		var file bytes.Buffer
		if err := f.PDF(&file); err != nil {
			t.Fatal(err)
		}
		render := exec.CommandContext(t.Context(), "pdftoppm", "-png", "-r", "72", "-singlefile", "-")
		render.Stdin = &file
		rendered, err := render.Output()
		if err != nil {
			t.Fatal(err)
		}
		check(t, rendered)
	})
}

func TestALogarithmicScaleReachesZeroAndCoversItsRange(t *testing.T) {
	for _, shift := range []float64{0, 1e-7, 0.3, 1, 3, 700} {
		for _, ratio := range []float64{21, 1000, 1e9, 1e50} {
			axis, high := Axis{Log: true, Shift: shift}, ratio*max(shift, 1e-7)
			steps := axis.Steps(0, high)
			if len(steps) < 3 || len(steps) > 13 || !slices.IsSorted(steps) || steps[len(steps)-1] < high || shift > 0 && steps[0] != 0 {
				t.Errorf("with the shift %g, the steps to %g are %v", shift, high, steps)
			}
			data := newSpan(axis)
			data.add(0, high/ratio, high)
			s := newScale(axis, data)
			if s.fit(250, false); len(s.ticks) < 2 || s.position(s.ticks[len(s.ticks)-1].at) < s.length/2 {
				t.Errorf("with the shift %g, the ticks to %g are %v", shift, high, s.ticks)
			}
		}
	}
}
