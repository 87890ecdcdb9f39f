package ockham_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/kernel"
)

func TestALoadedModelIsTheSavedOne(t *testing.T) {
	for _, model := range []ockham.Model{
		{},
		{Kernel: parsed("linear * periodic + rq(length=shared)"), Mean: ockham.MovingAverage(9)},
		{Kernel: parsed("matern12"), Mean: ockham.MeanLinear, Noise: kernel.Fixed(0), Transform: ockham.TransformLog},
	} {
		p := must(ockham.Fit(t.Context(), model, rowsOf(example(t, "airline.csv"), 0, 60), ockham.Options{Holdout: 0.1}))
		path := filepath.Join(t.TempDir(), "model")
		if err := p.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded, x := must(ockham.Load(t.Context(), path, ockham.LoadOptions{})), column(-1, 2.51, 20)
		if !reflect.DeepEqual(predicted(t, loaded, x), predicted(t, p, x)) || !slices.Equal(written(t, loaded), written(t, p)) {
			t.Errorf("%s changed in saving and loading", p.Kernel())
		}
	}
}

func TestAKernelOfYourOwnEqualsTheBuiltInOne(t *testing.T) {
	own := kernel.Definition{Name: "bell", Parameters: []string{"width"}, Func: func(a, b, p []float64) float64 {
		return math.Exp(-(a[0] - b[0]) * (a[0] - b[0]) / (2 * p[0] * p[0]))
	}}
	data := waves(30, 1, 1)
	file := written(t, fitted(t, ockham.Model{Kernel: kernel.Custom(own, kernel.Own{}), Tune: ockham.TuneEvidence}, data))
	loaded := must(ockham.Read(t.Context(), bytes.NewReader(file), ockham.LoadOptions{Kernels: []kernel.Definition{own}}))
	builtIn := fitted(t, ockham.Model{Kernel: parsed("rbf"), Tune: ockham.TuneEvidence}, data)
	near(t, "upper", predicted(t, loaded, data.X).Upper, predicted(t, builtIn, data.X).Upper, 1e-3)
	_, err := ockham.Read(t.Context(), bytes.NewReader(file), ockham.LoadOptions{})
	refused(t, err, "LoadOptions")
}

func TestBrokenFilesAreRefused(t *testing.T) {
	file := written(t, fitted(t, ockham.Model{}, waves(4, 1, 1)))
	read := func(file []byte) error {
		_, err := ockham.Read(t.Context(), bytes.NewReader(file), ockham.LoadOptions{})
		return err
	}
	for i := 1; i < len(file); i++ {
		refused(t, read(file[:i]), "cut short")
		flipped := slices.Clone(file)
		flipped[i] ^= 4
		refused(t, read(flipped), "model file")
	}
	refused(t, read(nil), "empty")
	refused(t, read([]byte("x,y\n1,2\n")), "not an Ockham model")
	refused(t, read(bytes.Replace(file, []byte("model 1"), []byte("model 2"), 1)), "upgrade")
}

// FuzzRead mends the checksum, so that damage reaches the code behind it.
func FuzzRead(f *testing.F) {
	numbers, labels := waves(6, 1, 1), waves(6, 1, 1)
	labels.Y, labels.Labels = nil, []string{"a", "b", "c", "a", "b", "c"}
	add := func(data ockham.Data, models ...ockham.Model) {
		for _, model := range models {
			var file bytes.Buffer
			if err := must(ockham.Fit(f.Context(), model, data, ockham.Options{})).Write(&file); err != nil {
				f.Fatal(err)
			}
			f.Add(file.Bytes()[:file.Len()-crc32.Size])
		}
	}
	add(numbers, ockham.Model{Mean: ockham.MovingAverage(3)}, ockham.Model{Engine: "statespace"}, ockham.Model{Engine: "sparse(3)"},
		ockham.Model{Engine: "vecchia(2)"}, ockham.Model{Basis: basis.Polynomial(2)}, ockham.Model{Basis: basis.Linear(), Prior: basis.Flat()})
	add(labels, ockham.Model{}, ockham.Model{Engine: "generative"}, ockham.Model{Engine: "laplace"}, ockham.Model{Basis: basis.Linear()})
	f.Fuzz(func(t *testing.T, body []byte) {
		file := binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
		p, err := ockham.Read(t.Context(), bytes.NewReader(file), ockham.LoadOptions{})
		if err != nil {
			return
		}
		got, err := p.Predict(t.Context(), p.Training().X, ockham.PredictOptions{})
		if err != nil {
			return
		}
		if got.Probabilities != nil {
			got.Mean = got.Probabilities.RawMatrix().Data
		}
		if slices.ContainsFunc(got.Mean, math.IsNaN) {
			t.Errorf("predicted %v", got.Mean)
		}
	})
}
