package simd

// AddRows adds Σ x[i]·(row i of a) to y. The rows are as long as y, and touch. It is Axpy
// for each row, digit for digit, and much faster where they are short.
func AddRows(y, a, x []float64) {
	if a = head(a, len(x)*len(y)); useAVX2 && len(a) > 0 {
		addRowsAVX2(y, &a[0], x)
		return
	}
	for i, v := range x {
		Axpy(y, v, a[i*len(y):])
	}
}

// AddOuter adds x[i]·y to each row i of a, likewise.
func AddOuter(a, x, y []float64) {
	if a = head(a, len(x)*len(y)); useAVX2 && len(a) > 0 {
		addOuterAVX2(y, &a[0], x)
		return
	}
	for i, v := range x {
		Axpy(a[i*len(y):][:len(y)], v, y)
	}
}

// Recur is a step of a linear recursion, in one reading of a. Each row i becomes
// (row + x[i]·y)·left[i]·right, and is then added h[i] times to sums.
func Recur(sums, a, x, y, left, right, h []float64) {
	width := len(sums)
	a, y, left, right, h = head(a, len(x)*width), head(y, width), head(left, len(x)), head(right, width), head(h, len(x))
	if useAVX2 && len(a) > 0 {
		recurAVX2(sums, &a[0], x, &y[0], &left[0], &right[0], &h[0])
		return
	}
	for i, v := range x {
		row := a[i*width:][:width]
		Axpy(row, v, y)
		Affine(row, row, 0, left[i])
		Mul(row, row, right)
		Axpy(sums, h[i], row)
	}
}
