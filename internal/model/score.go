package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Scores say how well a Prediction matched its Truth. The root package documents them.
type Scores struct {
	Rows    int
	Numbers NumberScores

	ErrorRate, LogLoss, Brier, CalibrationError float64
	Confusion                                   [][]int
	Calibration                                 []CalibrationBin
	Margin                                      MarginLosses

	R2, AUC, MASE *float64
	Baseline      *Baseline
}

// NumberScores are those of a numeric target.
type NumberScores struct {
	RMSE       float64 `json:"rmse"`
	MAE        float64 `json:"mae"`
	NLPD       float64 `json:"nlpd"`
	Coverage95 float64 `json:"coverage95"`
}

// CalibrationBin is a group of decisions that were about as sure.
type CalibrationBin struct {
	Rows                 int
	Confidence, Accuracy float64
}

// MarginLosses are means of functions of the margin.
type MarginLosses struct{ ZeroOne, Hinge, Log, Squared float64 }

// Scores takes a prediction that was given its Truth.
func (out *Prediction) Scores() Scores {
	var s Scores
	if out.Probabilities != nil {
		s = out.classScores()
		s.AUC = out.auc()
	} else {
		s = out.numberScores()
	}
	if s.Baseline = out.Baseline.asBaseline(); out.Naive != nil {
		s.Baseline.Season, s.MASE = out.Naive.Season, out.mase()
	}
	return s
}

func (out *Prediction) errors() (rmse, mae float64) {
	for i, y := range out.Truth {
		miss := y - out.Mean[i]
		rmse, mae = rmse+miss*miss, mae+math.Abs(miss)
	}
	n := float64(len(out.Truth))
	return math.Sqrt(rmse / n), mae / n
}

func (out *Prediction) numberScores() Scores {
	var s NumberScores
	for i, y := range out.Truth {
		s.NLPD -= out.LogDensity[i]
		if out.Lower[i] <= y && y <= out.Upper[i] {
			s.Coverage95++
		}
	}
	n := float64(len(out.Truth))
	rmse, mae := out.errors()
	scores := Scores{Rows: len(out.Truth), Numbers: NumberScores{rmse, mae, s.NLPD / n, s.Coverage95 / n}}
	if r2 := 1 - rmse*rmse/stat.PopVariance(out.Truth, nil); varies(out.Truth) && frame.Finite(r2) {
		scores.R2 = &r2
	}
	return scores
}

// auc is the mean, over the classes that are present, of the area under the ROC curve
// of that class against the rest. It is nil if only one is.
func (out *Prediction) auc() *float64 {
	var sum, present float64
	for class := range out.Probabilities.RawMatrix().Cols {
		p := mat.Col(nil, class, out.Probabilities)
		var own, others []float64
		for i, y := range out.Truth {
			if int(y) == class {
				own = append(own, p[i])
			} else {
				others = append(others, p[i])
			}
		}
		if own == nil || others == nil {
			continue
		}
		slices.Sort(others)
		var wins float64
		for _, v := range own {
			below, _ := slices.BinarySearch(others, v)
			notAbove, _ := slices.BinarySearch(others, math.Nextafter(v, 2))
			wins += float64(below+notAbove) / 2
		}
		sum, present = sum+wins/float64(len(own))/float64(len(others)), present+1
	}
	if present == 0 {
		return nil
	}
	return new(sum / present)
}

func boundedLog(p float64) float64 { return math.Log(max(p, 1e-15)) }

func (out *Prediction) classScores() Scores {
	const binCount = 10
	truth, classes := out.Truth, out.Probabilities.RawMatrix().Cols
	s, bins := Scores{Rows: len(truth)}, make([]CalibrationBin, binCount)
	for range classes {
		s.Confusion = append(s.Confusion, make([]int, classes))
	}
	n, wrong := float64(len(truth)), 0.0
	for i, y := range truth {
		p, class := out.Probabilities.RawRowView(i), int(y)
		decision := floats.MaxIdx(p)
		s.Confusion[class][decision]++
		bin := &bins[min(int(p[decision]*binCount), binCount-1)]
		bin.Rows, bin.Confidence = bin.Rows+1, bin.Confidence+p[decision]
		if decision == class {
			bin.Accuracy++
		} else {
			wrong++
		}
		var rival float64
		for c, v := range p {
			if c == class {
				v--
			}
			s.Brier, rival = s.Brier+v*v/n, max(rival, v)
		}
		s.LogLoss -= boundedLog(p[class]) / n
		s.Margin.add(boundedLog(p[class])-boundedLog(rival), 1/n)
	}
	if s.ErrorRate = wrong / n; classes == 2 {
		s.Brier /= 2
	}
	for _, bin := range bins {
		if rows := float64(bin.Rows); rows > 0 {
			s.CalibrationError += math.Abs(bin.Confidence-bin.Accuracy) / n
			s.Calibration = append(s.Calibration, CalibrationBin{bin.Rows, bin.Confidence / rows, bin.Accuracy / rows})
		}
	}
	return s
}

func (m *MarginLosses) add(z, weight float64) {
	if z <= 0 {
		m.ZeroOne += weight
	}
	m.Hinge += weight * max(0, 1-z)
	m.Log += weight * math.Log1p(math.Exp(-z)) / math.Ln2
	m.Squared += weight * (1 - z) * (1 - z)
}

// Pool joins what Scores needs of the predictions of several folds.
func Pool(parts []*Prediction) *Prediction {
	all := &Prediction{}
	var probabilities []float64
	var baselines []*Prediction
	for _, part := range parts {
		if part.Baseline != nil {
			baselines = append(baselines, part.Baseline)
		}
		if naive := part.Naive; naive != nil {
			all.Naive = cmp.Or(all.Naive, &Naive{Season: naive.Season})
			all.Naive.Steps, all.Naive.Units = append(all.Naive.Steps, naive.Steps...), append(all.Naive.Units, naive.Units...)
		}
		all.Mean, all.Lower, all.Upper = append(all.Mean, part.Mean...), append(all.Lower, part.Lower...), append(all.Upper, part.Upper...)
		all.Truth, all.LogDensity = append(all.Truth, part.Truth...), append(all.LogDensity, part.LogDensity...)
		if part.Probabilities != nil {
			probabilities = append(probabilities, part.Probabilities.RawMatrix().Data...)
		}
	}
	if baselines != nil {
		all.Baseline = Pool(baselines)
	}
	if rows := len(all.Truth); probabilities != nil {
		all.Probabilities = mat.NewDense(rows, len(probabilities)/rows, slices.Clip(probabilities))
	}
	return all
}
