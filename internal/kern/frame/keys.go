package frame

import (
	"encoding/binary"
	"math"

	"gonum.org/v1/gonum/mat"
)

// Keys has a text for each row of x, which is the same for rows that agree in the given
// columns. It is nil for no columns.
func Keys(x mat.Matrix, columns []int) []string {
	if len(columns) == 0 {
		return nil
	}
	rows, _ := Dims(x)
	all := make([]byte, 0, 8*len(columns)*rows)
	for i := range rows {
		for _, d := range columns {
			all = binary.BigEndian.AppendUint64(all, math.Float64bits(x.At(i, d)))
		}
	}
	keys, text, size := make([]string, rows), string(all), 8*len(columns)
	for i := range keys {
		keys[i] = text[i*size : (i+1)*size]
	}
	return keys
}
