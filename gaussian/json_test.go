package gaussian

import (
	"encoding/json"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/num/inexact"
)

func TestJSONKeepsTheDistribution(t *testing.T) {
	// Only its stated error makes this covariance a valid one.
	g := must(New([]float64{1, 2}, inexact.Covariance{Symmetric: mat.NewSymDense(2, []float64{1, 1.01, 1.01, 1}), Error: 0.5}))
	const want = `{"mean":[1,2],"covariance":[[1,1.01],[1.01,1]],"rounding":0.5}`
	read := new(Normal)
	if text := must(json.Marshal(g)); string(text) != want || json.Unmarshal(text, read) != nil || !reflect.DeepEqual(read, g) {
		t.Fatalf("wrote %s and read %v", text, read)
	}
	if !mat.Equal(must(read.Draw(2, 1)), must(g.Draw(2, 1))) {
		t.Error("the draws differ")
	}
	for _, bad := range []string{
		`{}`, `{"mean":[1],"covariance":[[1,2]]}`, `{"mean":[1],"covariance":[[-1]]}`,
		`{"mean":[1,2],"covariance":[[1,0],[0.5,1]]}`, `{"mean":[1],"covariance":[[1]],"rounding":-1}`,
	} {
		if json.Unmarshal([]byte(bad), new(Normal)) == nil {
			t.Errorf("%s was read", bad)
		}
	}
}
