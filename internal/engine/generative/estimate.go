package generative

import (
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// densities are the classes' distributions of the inputs.
type densities struct {
	numbers    []number
	categories []category
	classes    []class
}

// number is a numeric column that varies. One that does not says nothing.
type number struct {
	column       int
	mean, spread float64
}

// class is a Gaussian over the standardised numbers.
type class struct {
	mean      []float64
	factor    linalg.Matrix
	logWeight float64 // log prior − ½ log det
}

// category counts each level's rows in each class.
type category struct {
	column int
	counts map[float64][]float64
	sizes  []float64
}

// logShare is Laplace's rule of succession. A level never seen says nothing.
func (c category) logShare(class int, level float64) float64 {
	counts, seen := c.counts[level]
	if !seen {
		return 0
	}
	return math.Log((counts[class] + 1) / (c.sizes[class] + float64(len(c.counts))))
}

func (d *densities) standardise(x frame.Points) linalg.Matrix {
	const farthest = 1e100 // so that squared distances stay finite
	z := linalg.New(x.Len(), len(d.numbers))
	for j, n := range d.numbers {
		for i, v := range x[n.column] {
			z.Set(i, j, max(-farthest, min((v-n.mean)/n.spread, farthest)))
		}
	}
	return z
}

// describe sorts the columns into numbers and categories.
func describe(columns []frame.Column, rows engine.Rows, sizes []float64) *densities {
	d := &densities{}
	for j, values := range rows.X {
		if !columns[j].IsCategory() {
			if mean, spread := frame.Moments(values); spread > 0 {
				d.numbers = append(d.numbers, number{j, mean, spread})
			}
			continue
		}
		counts := map[float64][]float64{}
		for i, level := range values {
			if counts[level] == nil {
				counts[level] = make([]float64, rows.Classes)
			}
			counts[level][int(rows.Y[i])]++
		}
		d.categories = append(d.categories, category{j, counts, sizes})
	}
	return d
}

func (e Engine) estimate(ctx context.Context, columns []frame.Column, rows engine.Rows) (*densities, error) {
	members, sizes := make([][]int, rows.Classes), make([]float64, rows.Classes)
	for i, y := range rows.Y {
		members[int(y)] = append(members[int(y)], i)
		sizes[int(y)]++
	}
	d := describe(columns, rows, sizes)
	width := len(d.numbers)
	pooled, freedom := linalg.New(width, width), 0.0
	for _, own := range members {
		mean, scatter := moments(ctx, d.standardise(rows.X.Pick(own)))
		d.classes = append(d.classes, class{mean: mean, factor: scatter})
		simd.Axpy(pooled.Data, 1, scatter.Data)
		freedom += max(0, float64(len(own)-1))
	}
	shrinkToDiagonal(pooled, freedom)
	for c := range d.classes {
		class := &d.classes[c]
		covariance, imagined := class.factor.Clone(), float64(width+1)
		if e.Shared {
			covariance = pooled
		} else {
			simd.Axpy(covariance.Data, imagined, pooled.Data)
			simd.Affine(covariance.Data, covariance.Data, 0, 1/(max(0, sizes[c]-1)+imagined))
		}
		if _, err := engine.Factor(ctx, class.factor, 0, func() { class.factor.CopyFrom(covariance) }); err != nil {
			return nil, err
		}
		class.logWeight = math.Log(sizes[c]+0.5) - linalg.LogDet(class.factor)/2
	}
	return d, nil
}

// moments returns the mean of z's rows and their scatter about it. It centres z.
func moments(ctx context.Context, z linalg.Matrix) (mean []float64, scatter linalg.Matrix) {
	mean, scatter = make([]float64, z.Cols), linalg.New(z.Cols, z.Cols)
	for i := range z.Rows {
		simd.Axpy(mean, 1/float64(z.Rows), z.Row(i))
	}
	for i := range z.Rows {
		simd.Axpy(z.Row(i), -1, mean)
	}
	linalg.SymmetricProduct(ctx, scatter, 1, z, linalg.Transposed, 0)
	return mean, scatter
}

// shrinkToDiagonal turns a scatter into a covariance. A column that is constant
// within each class is given a little of its overall variance, which is 1.
func shrinkToDiagonal(scatter linalg.Matrix, freedom float64) {
	const floor = 0.01
	imagined := math.Sqrt(float64(scatter.Rows))
	for j := range scatter.Rows {
		scatter.Row(j)[j] += imagined * (scatter.At(j, j) + floor) / (freedom + floor)
	}
	simd.Affine(scatter.Data, scatter.Data, 0, 1/(freedom+imagined))
}
