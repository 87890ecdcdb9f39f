package ockham_test

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ockham-gp/ockham"
)

// withChecksum lets damage reach the code behind the checksum.
func withChecksum(body []byte) io.Reader {
	return bytes.NewReader(binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body)))
}

func withoutChecksum(file []byte) []byte { return file[:len(file)-crc32.Size] }

func fixture(name string) []byte {
	return must(os.ReadFile(filepath.Join(secondFixtureFolder, name+".ockham")))
}

// use fails on a panic or a NaN. Any error will do.
func use(t *testing.T, p *ockham.Posterior) {
	for _, target := range p.Targets() {
		if got, err := target.PredictData(t.Context(), target.Training(), ockham.PredictOptions{}); err == nil {
			noNaN(t, got)
		}
	}
	if f, err := p.Forecast(t.Context(), 2, ockham.PredictOptions{}); err == nil {
		noNaN(t, f.Prediction)
		f.Data.Inputs[0].Format(f.Times[0])
	}
}

func noNaN(t *testing.T, p *ockham.Prediction) {
	values := slices.Concat(p.Mean, p.SD, p.Lower, p.Upper)
	if p.Probabilities != nil {
		values = p.Probabilities.RawMatrix().Data
	}
	if slices.ContainsFunc(values, math.IsNaN) {
		t.Errorf("predicted %v", values)
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{
		"moving-average", "statespace", "sparse", "vecchia", "weights", "least-squares", "generative", "laplace", "softmax-basis", "one-vs-rest",
		"student", "exposure-holdout", "resampled", "local-clock", "units",
	} {
		f.Add(withoutChecksum(fixture(name)))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if p, err := ockham.Read(t.Context(), withChecksum(body), ockham.LoadOptions{}); err == nil {
			use(t, p)
		}
	})
}

// useMany takes the JSON of a model of one series, and that series' file with no checksum.
func useMany(t *testing.T, model, series []byte) {
	var part bytes.Buffer
	w := must(flate.NewWriter(&part, flate.NoCompression))
	if _, err := io.Copy(w, withChecksum(series)); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	body := fmt.Appendf(nil, "ockham-model 2\n{\"parts\":[%d],\"model\":%s}\n%s", part.Len(), model, &part)
	m, err := ockham.ReadMany(t.Context(), withChecksum(body), ockham.LoadOptions{})
	if err != nil {
		return
	}
	if f, err := m.Forecast(t.Context(), 2, ockham.PredictOptions{}); err == nil {
		noNaN(t, f.Prediction)
	}
	if p, err := m.Series(t.Context(), m.Summary().Series[0].Key...); err == nil {
		use(t, p)
	}
}

// firstOfMany cuts a fixture down to the arguments of useMany.
func firstOfMany(name string) (model, series []byte) {
	o := open(fixture(name))
	all := o.Model.(map[string]any)
	all["series"] = all["series"].([]any)[:1]
	return must(json.Marshal(all)), withoutChecksum(o.series[0])
}

func FuzzReadMany(f *testing.F) {
	for _, name := range []string{"many", "many-updated"} {
		model, series := firstOfMany(name)
		f.Add(model, series)
	}
	f.Fuzz(useMany)
}
