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
