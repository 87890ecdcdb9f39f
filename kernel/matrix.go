package kernel

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/base/memory"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// Matrix returns the covariance k(xᵢ, xⱼ) between the rows of x, whose columns
// are plain numbers named x1, x2 and so on. Values that were left out come from
// the spread of x, and make the function about 1 in size. It takes 8n² bytes for
// n rows.
//
// A function is a valid kernel if no such matrix has a negative eigenvalue
// (Mercer's condition), so this is the way to check a kernel of your own.
func (k Kernel) Matrix(x mat.Matrix) (*mat.SymDense, error) {
	if k.tree().Name == "" {
		return nil, errors.New("the zero Kernel has no matrix; give a kernel such as RBF")
	}
	if rows, columns := frame.Dims(x); rows == 0 || columns == 0 {
		return nil, errors.New("there are no rows; give x a row for each point")
	}
	points := frame.FromMatrix(x)
	for d, values := range points {
		if i := slices.IndexFunc(values, func(v float64) bool { return !frame.Finite(v) }); i >= 0 {
			return nil, fmt.Errorf("row %d of x%d is %g; correct it or leave the row out", i+1, d+1, values[i])
		}
	}
	n := points.Len()
	if need := 8 * int64(n) * int64(n); need > memory.Limit() {
		return nil, fmt.Errorf("the matrix of %d rows needs %s, which is more than is available; give fewer", n, memory.Format(need))
	}
	compiled, err := cov.Compile(k.tree(), frame.New(points, nil), 1)
	if err != nil {
		return nil, err
	}
	gram := linalg.New(n, n)
	compiled.Start().Gram(context.Background(), gram, points)
	if gram.Mirror(); !frame.Finite(gram.Data...) {
		return nil, errors.New("the kernel is not finite at these points; give values nearer their size")
	}
	return mat.NewSymDense(n, gram.Data), nil
}
