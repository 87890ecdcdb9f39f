package modelfile

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/base/memory"
)

// chunk is how many numbers pass between an array and a file at a time, through the cache.
const chunk = 1 << 15

// writeArray leaves any error to w's Flush.
func writeArray(w *bufio.Writer, values []float64) {
	encoded := make([]byte, 8*min(len(values), chunk))
	for some := range slices.Chunk(values, chunk) {
		for i, v := range some {
			binary.LittleEndian.PutUint64(encoded[8*i:], math.Float64bits(v))
		}
		_, _ = w.Write(encoded[:8*len(some)])
	}
}

// readArray allocates for a large count only once a share of the numbers has arrived, since the
// count may be false.
func readArray(r io.Reader, count int) ([]float64, error) {
	const trust = 16
	if count < 0 {
		return nil, io.ErrUnexpectedEOF
	}
	var first []float64
	if count > chunk {
		var err error
		if first, err = readArray(r, count/trust); err != nil {
			return nil, err
		}
	}
	values, encoded := memory.Floats(count), make([]byte, 8*min(count, chunk))
	for some := range slices.Chunk(values[copy(values, first):], chunk) {
		if _, err := io.ReadFull(r, encoded[:8*len(some)]); err != nil {
			return nil, err
		}
		for i := range some {
			some[i] = math.Float64frombits(binary.LittleEndian.Uint64(encoded[8*i:]))
		}
	}
	return values, nil
}
