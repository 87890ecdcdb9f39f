package simd

// Copy copies a rows × cols block between row-major arrays. It is tuned for
// blocks TileRows or TileCols wide.
func Copy(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	if rows <= 0 || cols <= 0 {
		return
	}
	_, _ = dst[(rows-1)*dstStride+cols-1], src[(rows-1)*srcStride+cols-1]
	switch {
	case useAVX2 && cols == TileRows:
		copy6AVX2(&dst[0], dstStride, &src[0], srcStride, rows)
	case useAVX2 && cols == TileCols:
		copy8AVX2(&dst[0], dstStride, &src[0], srcStride, rows)
	default:
		for i := range rows {
			copy(dst[i*dstStride:][:cols], src[i*srcStride:])
		}
	}
}

// Transpose sets dst[j,i] = src[i,j] for a rows × cols block of src. The two
// blocks must not overlap.
func Transpose(dst []float64, dstStride int, src []float64, srcStride, rows, cols int) {
	if rows <= 0 || cols <= 0 {
		return
	}
	_, _ = dst[(cols-1)*dstStride+rows-1], src[(rows-1)*srcStride+cols-1]
	if useAVX2 && rows >= 4 && cols >= 4 {
		transposeAVX2(&dst[0], dstStride, &src[0], srcStride, rows, cols)
		return
	}
	for i := range rows {
		for j, v := range src[i*srcStride:][:cols] {
			dst[j*dstStride+i] = v
		}
	}
}
