package ockham_test

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/dataset"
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

func TestADeferredOrKeptFactorChangesNoDigit(t *testing.T) {
	const n = 1000 // from which the factor is deferred
	data := ockham.Data{X: mat.NewDense(n, 1, nil), Y: make([]float64, n)}
	for i := range n {
		data.X.(*mat.Dense).Set(i, 0, float64(i)/100)
		data.Y[i] = math.Sin(float64(i) / 100)
	}
	model, x := asGiven("rbf(length=1, scale=1)", 0, ockham.MeanZero), column(-1, 2.51, 20)
	model.Engine = ockham.EngineExact
	p := must(ockham.Fit(t.Context(), model, data, ockham.Options{}))
	if grown := len(written(t, p.WithFactor(true))) - len(written(t, p)); grown < 4*n*n || grown > 4*n*(n+2) {
		t.Errorf("the factor takes %d bytes, want 4n²", grown)
	}
	more := ockham.Data{X: column(11), Y: []float64{math.Sin(11)}}
	want, updated := predicted(t, p, x), predicted(t, must(p.Update(t.Context(), more)), x)
	kept := must(reloaded(t, p.WithFactor(true)).Update(t.Context(), more))
	if with, without := len(written(t, kept)), len(written(t, kept.WithFactor(false))); with-without < 4*n*n {
		t.Errorf("after loading and an update the file has %d bytes, and %d without the factor", with, without)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, saved := range []*ockham.Posterior{p, p.WithFactor(true)} {
		loaded := reloaded(t, saved)
		if _, err := loaded.Predict(cancelled, x, ockham.PredictOptions{}); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled prediction gives %v", err)
		}
		if !reflect.DeepEqual(predicted(t, loaded, x), want) || must(reloaded(t, saved).PredictOne([]float64{-1})) != must(p.PredictOne([]float64{-1})) ||
			!reflect.DeepEqual(predicted(t, must(reloaded(t, saved).Update(t.Context(), more)), x), updated) {
			t.Error("the predictions changed in saving and loading")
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

// A definition with a built-in's name stands for a later release adding one.
func TestDefinitionsKeepTheirMeaningBesideBuiltInsOfTheirName(t *testing.T) {
	own := func(power float64) ockham.LoadOptions {
		return ockham.LoadOptions{
			Kernels: []kernel.Definition{{Name: "white", Func: func(a, b, _ []float64) float64 { return math.Exp(-math.Pow(math.Abs(a[0]-b[0]), power)) }}},
			Bases:   []basis.Definition{{Name: "linear", Functions: []string{"f"}, Func: func(dst, x []float64) { dst[0] = math.Pow(math.Abs(x[0]), power) }}},
		}
	}
	data, law := waves(30, 1, 1), basis.Sum(basis.Linear(), basis.Custom(own(2).Bases[0]))
	for _, model := range []ockham.Model{
		{Kernel: kernel.Sum(kernel.Custom(own(2).Kernels[0], kernel.Own{}), parsed("white"))},
		{Basis: law}, {Basis: law, Prior: basis.Flat()},
	} {
		p := fitted(t, model, data)
		loaded := must(ockham.Read(t.Context(), bytes.NewReader(written(t, p)), own(2)))
		near(t, "upper", predicted(t, loaded, data.X).Upper, predicted(t, p, data.X).Upper, 0)
		_, err := ockham.Read(t.Context(), bytes.NewReader(written(t, p)), own(1.99))
		refused(t, err, "other values")
		if _, err = ockham.Read(t.Context(), bytes.NewReader(written(t, p)), ockham.LoadOptions{}); errors.Is(err, ockham.ErrNewerVersion) {
			t.Errorf("a missing definition gave %v", err)
		}
	}
	got := must(must(kernel.Parse("own.white", own(2).Kernels...)).Matrix(column(0, 1)))
	near(t, "covariance", []float64{got.At(0, 1)}, []float64{math.Exp(-1)}, 1e-15)
}

func TestALoadedCalendarIgnoresTheMachinesZone(t *testing.T) {
	berlin, winter, local := must(time.LoadLocation("Europe/Berlin")), time.FixedZone("", 3600), time.Local
	p := fitted(t, ockham.Model{}, dataset.Series([]time.Time{time.Date(2024, 1, 1, 12, 0, 0, 0, winter), time.Date(2024, 2, 1, 12, 0, 0, 0, winter)}, []float64{1, 2}))
	time.Local = berlin
	defer func() { time.Local = local }()
	if got, want := reloaded(t, p).Inputs()[0].Format(0.5), "2024-07-01T12:00:00+01:00"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// edited reads a file after one replacement, under a checksum that fits.
func edited(t *testing.T, file []byte, pattern, replacement string) (*ockham.Posterior, error) {
	t.Helper()
	at := regexp.MustCompile(pattern).FindIndex(file)
	if at == nil {
		t.Fatalf("the file has no %s", pattern)
	}
	return ockham.Read(t.Context(), withChecksum(slices.Concat(file[:at[0]], []byte(replacement), file[at[1]:len(file)-crc32.Size])), ockham.LoadOptions{})
}

func TestUnknownContentAsksForAnUpgrade(t *testing.T) {
	file := written(t, fitted(t, ockham.Model{}, waves(4, 1, 1)))
	for pattern, replacement := range map[string]string{
		`model 2`: `model 3`, `"weight"`: `"warp":2,"weight"`, `"spread"`: `"warp":2,"spread"`, `"members"`: `"warp":2,"members"`,
		`"arrays":\[`: `"arrays":[{"name":"member/0/warp","count":0},`, `"count"`: `"type":"float32","count"`,
		`"gaussian"`: `"future"`, `"exact"`: `"future"`, `"average"`: `"future"`, `matern52`: `future`,
		`"none"`: `"future"`, `"parameters":\{`: `"parameters":{"tail":3,`,
	} {
		_, err := edited(t, file, pattern, replacement)
		if refused(t, err, "upgrade"); !errors.Is(err, ockham.ErrNewerVersion) || errors.Is(err, ockham.ErrDamaged) {
			t.Errorf("%s gave %v", replacement, err)
		}
	}
	_, contradicted := edited(t, file, `"rows":4`, `"rows":3`)
	_, cut := ockham.Read(t.Context(), bytes.NewReader(file[:len(file)-1]), ockham.LoadOptions{})
	if !errors.Is(contradicted, ockham.ErrDamaged) || !errors.Is(cut, ockham.ErrDamaged) {
		t.Errorf("damage gave %v and %v", contradicted, cut)
	}
}

func TestLoadingNeedsNothingOfTheSummary(t *testing.T) {
	data := waves(6, 1, 1)
	data.Y, data.Labels, data.Target = nil, []string{"a", "b", "a", "b", "b", "a"}, "answer"
	p := fitted(t, ockham.Model{}, data)
	loaded := must(edited(t, written(t, p), `"summary":.*,"arrays"`, `"summary":{"future":1}},"arrays"`))
	if s := loaded.Summary(); s.Rows != 6 || s.Target != "answer" || !reflect.DeepEqual(predicted(t, loaded, data.X), predicted(t, p, data.X)) {
		t.Errorf("the model changed with its summary: %+v", s)
	}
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
}

func TestAReadersErrorIsNotTheModels(t *testing.T) {
	lost := errors.New("connection lost")
	broken := func() io.Reader {
		return io.MultiReader(strings.NewReader("ockham-model 2\n{"), iotest.ErrReader(lost))
	}
	_, one := ockham.Read(t.Context(), broken(), ockham.LoadOptions{})
	_, many := ockham.ReadMany(t.Context(), broken(), ockham.LoadOptions{})
	if !errors.Is(one, lost) || !errors.Is(many, lost) || errors.Is(errors.Join(one, many), ockham.ErrBadModel) {
		t.Errorf("got %v and %v", one, many)
	}
}
