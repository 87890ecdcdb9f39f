package ockham

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/mat"
)

// matrixJSON is a matrix as a list of rows; gonum's would encode as {}. JSON has
// no −Inf, so null stands for it.
type matrixJSON struct{ dense *mat.Dense }

func (m matrixJSON) MarshalJSON() ([]byte, error) {
	var rows [][]*float64
	for i := 0; m.dense != nil && i < m.dense.RawMatrix().Rows; i++ {
		values := m.dense.RawRowView(i)
		row := make([]*float64, len(values))
		for j := range values {
			if !math.IsInf(values[j], -1) {
				row[j] = &values[j]
			}
		}
		rows = append(rows, row)
	}
	return json.Marshal(rows)
}

func (m *matrixJSON) UnmarshalJSON(text []byte) error {
	var rows [][]*float64
	if err := json.Unmarshal(text, &rows); err != nil || len(rows) == 0 {
		return err
	}
	var values []float64
	for i, row := range rows {
		if len(row) == 0 || len(row) != len(rows[0]) {
			return fmt.Errorf("row %d of a matrix has %d values; give every row as many, and at least one", i+1, len(row))
		}
		for _, v := range row {
			if v == nil {
				v = new(math.Inf(-1))
			}
			values = append(values, *v)
		}
	}
	m.dense = mat.NewDense(len(rows), len(rows[0]), values)
	return nil
}

type predictionJSON struct {
	Mean          []float64   `json:"mean,omitzero"`
	SD            []float64   `json:"sd,omitzero"`
	Lower         []float64   `json:"lower,omitzero"`
	Upper         []float64   `json:"upper,omitzero"`
	LatentMean    []float64   `json:"latent_mean,omitzero"`
	LatentSD      []float64   `json:"latent_sd,omitzero"`
	Class         []string    `json:"class,omitzero"`
	Probabilities matrixJSON  `json:"probabilities,omitzero"`
	Median        []float64   `json:"median,omitzero"`
	Warnings      []string    `json:"warnings,omitzero"`
	Quantiles     [][]float64 `json:"quantiles,omitzero"`
	Above         []float64   `json:"p_above,omitzero"`
	Below         []float64   `json:"p_below,omitzero"`
}

func (out Prediction) forJSON() predictionJSON {
	return predictionJSON{out.Mean, out.SD, out.Lower, out.Upper, out.LatentMean, out.LatentSD, out.Class, matrixJSON{out.Probabilities}, out.Median, out.Warnings, out.Quantiles, out.Above, out.Below}
}

func (j predictionJSON) prediction() Prediction {
	return Prediction{j.Mean, j.SD, j.Lower, j.Upper, j.LatentMean, j.LatentSD, j.Class, j.Probabilities.dense, j.Median, j.Warnings, j.Quantiles, j.Above, j.Below, struct{}{}}
}

// decode replaces the target with what convert makes of the JSON. An error, and by
// the convention of encoding/json a null, leave it alone.
func decode[T, J any](target *T, text []byte, convert func(J) T) error {
	var decoded *J
	err := json.Unmarshal(text, &decoded)
	if err == nil && decoded != nil {
		*target = convert(*decoded)
	}
	return err
}

// MarshalJSON writes the fields that apply, named as in latent_sd, with the
// probabilities as a list for each row.
func (out Prediction) MarshalJSON() ([]byte, error) { return json.Marshal(out.forJSON()) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (out *Prediction) UnmarshalJSON(text []byte) error {
	return decode(out, text, predictionJSON.prediction)
}

type forecastJSON struct {
	Times []float64 `json:"times"`
	predictionJSON
	Warnings []string    `json:"warnings"`
	Dates    []time.Time `json:"dates,omitzero"`
	Keys     [][]string  `json:"keys,omitzero"`
}

// MarshalJSON writes the Prediction's fields, with times, any dates and keys, and warnings.
func (f Forecast) MarshalJSON() ([]byte, error) {
	j := forecastJSON{Times: f.Times, Warnings: f.Warnings, Dates: f.Dates, Keys: f.Keys}
	if f.Prediction != nil {
		j.predictionJSON = f.forJSON()
	}
	return json.Marshal(j)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (f *Forecast) UnmarshalJSON(text []byte) error {
	return decode(f, text, func(j forecastJSON) Forecast {
		return Forecast{Times: j.Times, Prediction: new(j.prediction()), Warnings: j.Warnings, Dates: j.Dates, Keys: j.Keys}
	})
}

type slopesJSON struct {
	Mean matrixJSON `json:"mean"`
	SD   matrixJSON `json:"sd"`
}

// MarshalJSON writes mean and sd, each as a list of rows.
func (s Slopes) MarshalJSON() ([]byte, error) {
	return json.Marshal(slopesJSON{matrixJSON{s.Mean}, matrixJSON{s.SD}})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Slopes) UnmarshalJSON(text []byte) error {
	return decode(s, text, func(j slopesJSON) Slopes { return Slopes{j.Mean.dense, j.SD.dense} })
}

type surfaceJSON struct {
	A           Axis       `json:"a"`
	B           Axis       `json:"b"`
	LogEvidence matrixJSON `json:"log_evidence"`
}

// MarshalJSON writes the axes a and b, and log_evidence as a list of rows.
func (s Surface) MarshalJSON() ([]byte, error) {
	return json.Marshal(surfaceJSON{s.A, s.B, matrixJSON{s.LogEvidence}})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Surface) UnmarshalJSON(text []byte) error {
	return decode(s, text, func(j surfaceJSON) Surface { return Surface{j.A, j.B, j.LogEvidence.dense} })
}

// MarshalJSON writes null for the log evidence of a model that has none.
func (s Summary) MarshalJSON() ([]byte, error) {
	type fields Summary // without this method
	if s.EvidenceKind != EvidenceNone {
		return json.Marshal(fields(s))
	}
	return json.Marshal(struct {
		fields
		LogEvidence *float64 `json:"log_evidence"`
	}{fields: fields(s)})
}

// MarshalJSON writes the scores that apply.
func (s Scores) MarshalJSON() ([]byte, error) { return json.Marshal(s.applying()) }

type applyingScores struct {
	Rows int `json:"rows"`
	*RegressionScores
	*ClassScores
	R2       *float64      `json:"r2,omitempty"`
	AUC      *float64      `json:"auc,omitempty"`
	Baseline *baselineJSON `json:"baseline,omitempty"`
	MASE     *float64      `json:"mase,omitempty"`
	Steps    []Scores      `json:"steps,omitempty"`
}

type baselineJSON struct {
	Season    int      `json:"season,omitzero"`
	RMSE      *float64 `json:"rmse,omitempty"`
	MAE       *float64 `json:"mae,omitempty"`
	ErrorRate *float64 `json:"error_rate,omitempty"`
	LogLoss   *float64 `json:"log_loss,omitempty"`
	Brier     *float64 `json:"brier,omitempty"`
}

func (s Scores) applying() applyingScores {
	if s.Classes != nil {
		return applyingScores{Rows: s.Rows, ClassScores: &s.ClassScores, AUC: s.AUC, Baseline: s.Baseline.applying(true)}
	}
	return applyingScores{Rows: s.Rows, RegressionScores: &s.RegressionScores, R2: s.R2, Baseline: s.Baseline.applying(false), MASE: s.MASE, Steps: s.Steps}
}

func (b *Baseline) applying(classes bool) *baselineJSON {
	switch {
	case b == nil:
		return nil
	case classes:
		return &baselineJSON{ErrorRate: &b.ErrorRate, LogLoss: &b.LogLoss, Brier: &b.Brier}
	}
	return &baselineJSON{Season: b.Season, RMSE: &b.RMSE, MAE: &b.MAE}
}

// MarshalJSON writes the scores that apply beside the other fields.
func (v Validation) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		applyingScores
		Method   Method          `json:"method"`
		Folds    []Scores        `json:"folds,omitempty"`
		Groups   int             `json:"groups,omitempty"`
		Horizon  int             `json:"horizon,omitempty"`
		Baseline *baselineJSON   `json:"baseline,omitempty"`
		Warnings []string        `json:"warnings"`
		Series   []SeriesSummary `json:"series,omitempty"`
	}{v.applying(), v.Method, v.Folds, v.Groups, v.Horizon, v.Baseline.applying(v.Classes != nil), v.Warnings, v.Series})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (v *Validation) UnmarshalJSON(text []byte) error {
	type fields Validation // without this method
	return decode(v, text, func(read fields) Validation {
		read.Scores.Baseline = read.Baseline
		return Validation(read)
	})
}
