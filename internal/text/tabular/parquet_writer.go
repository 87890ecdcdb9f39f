package tabular

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// groupBytes bounds a row group, which is held in memory while it is written.
const groupBytes = 16 << 20

// cellType is a type that a column of Parquet can be written with. A column gets
// the first that all its cells fit.
type cellType int

const (
	asInteger cellType = iota
	asDouble
	asBoolean
	asDate
	asClockReading
	asInstant
	asString
)

var cellNodes = [...]parquet.Node{
	asInteger:      parquet.Int(64),
	asDouble:       parquet.Leaf(parquet.DoubleType),
	asBoolean:      parquet.Leaf(parquet.BooleanType),
	asDate:         parquet.Date(),
	asClockReading: parquet.TimestampAdjusted(parquet.Microsecond, false),
	asInstant:      parquet.TimestampAdjusted(parquet.Microsecond, true),
	asString:       parquet.Encoded(parquet.String(), &parquet.RLEDictionary),
}

// value converts a cell, if it fits the type. Only a spelling that leaves no doubt
// does: 007, 1,5 and 01/02/2024 are strings.
func (t cellType) value(cell string) (v parquet.Value, fits bool) {
	if t == asString && cell != "" {
		return parquet.ByteArrayValue([]byte(cell)), true
	}
	if cell = trim(cell); (markers{}).noText(cell) {
		return parquet.NullValue(), true
	}
	digits := strings.TrimPrefix(cell, "-")
	isCode := cell[0] == '+' || leadingDigits(digits) > 1 && digits[0] == '0'
	switch t {
	case asInteger:
		n, err := strconv.ParseInt(cell, 10, 64)
		return parquet.Int64Value(n), err == nil && !isCode
	case asDouble:
		x, ok := parsePlain(cell)
		if digits == "inf" {
			x, _ = strconv.ParseFloat(cell, 64)
		}
		return parquet.DoubleValue(x), digits == "inf" || ok && !isCode && (!allDigits(digits) || math.Abs(x) < 1<<53)
	case asBoolean:
		truth := strings.EqualFold(cell, "true")
		return parquet.BooleanValue(truth), truth || strings.EqualFold(cell, "false")
	}
	s, ok := scanDate(cell)
	wall, exists := s.wall("", 0)
	_, fraction, _ := strings.Cut(cell, ".")
	isRounded := strings.Trim(fraction[min(6, leadingDigits(fraction)):leadingDigits(fraction)], "0") != ""
	fits = ok && exists && leadingDigits(cell) == 4 && s.flags&shortYear == 0 && !isRounded
	if t == asDate { // midnights are days in any zone, as they are when read
		return parquet.Int32Value(int32(wall.Unix() / 86400)), fits && s.micros == 0
	}
	return parquet.Int64Value(wall.UnixMicro() - int64(s.offset)*1e6), fits && (s.flags&zoned != 0) == (t == asInstant)
}

// ParquetWriter is a [Writer] of Parquet. A column's type depends on its last cell
// as much as its first, so the rows wait in a temporary file until
// [ParquetWriter.Flush].
type ParquetWriter struct {
	w     io.Writer
	names []string
	// possible has a bit for each type that a column's cells have all fitted, and
	// filled says whether any of them had a value.
	possible []uint
	filled   []bool
	column   int
	rows     int

	file *os.File
	// waiting holds each cell as its length plus one and its text, or as a zero
	// and the bits of a number. It keeps its first error for Flush.
	waiting *bufio.Writer
	err     error
}

// NewParquetWriter returns a writer of the named columns.
func NewParquetWriter(w io.Writer, names []string) *ParquetWriter {
	p := &ParquetWriter{w: w, names: names, possible: slices.Repeat([]uint{1<<len(cellNodes) - 1}, len(names)), filled: make([]bool, len(names))}
	p.file, p.err = scratchFile()
	p.waiting = bufio.NewWriterSize(p.file, 64<<10)
	return p
}

// Text adds a cell, which is null if it is empty.
func (p *ParquetWriter) Text(s string) {
	for t := range asString {
		if p.possible[p.column]&(1<<t) == 0 {
			continue
		}
		if v, fits := t.value(s); !fits {
			p.possible[p.column] &^= 1 << t
		} else if !v.IsNull() {
			p.filled[p.column] = true
		}
	}
	p.add(append(binary.AppendUvarint(p.waiting.AvailableBuffer(), uint64(len(s)+1)), s...))
}

// Number adds a cell to a column of doubles, which is given no text.
func (p *ParquetWriter) Number(v float64) {
	p.possible[p.column] = 1 << asDouble
	p.add(binary.LittleEndian.AppendUint64(append(p.waiting.AvailableBuffer(), 0), math.Float64bits(v)))
}

func (p *ParquetWriter) add(cell []byte) {
	_, _ = p.waiting.Write(cell)
	p.column++
}

// Empty adds a null.
func (p *ParquetWriter) Empty() { p.Text("") }

// EndRow ends the row.
func (p *ParquetWriter) EndRow() { p.column, p.rows = 0, p.rows+1 }

// orderedGroup keeps the order of its fields, which a parquet.Group would sort.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// Flush writes the whole file.
func (p *ParquetWriter) Flush() error {
	if p.err != nil {
		return p.err
	}
	defer p.file.Close()
	if err := p.waiting.Flush(); err != nil {
		return err
	}
	root, types := orderedGroup{Group: parquet.Group{}}, make([]cellType, len(p.names))
	for j, name := range p.names {
		if !p.filled[j] {
			p.possible[j] &^= 1 << asInteger // a column of nulls is doubles, like the results that it lacks
		}
		types[j] = cellType(bits.TrailingZeros(p.possible[j]))
		root.Group[name] = parquet.Optional(cellNodes[types[j]])
		root.fields = append(root.fields, parquet.Group{name: root.Group[name]}.Fields()...)
	}
	out := parquet.NewWriter(p.w, parquet.NewSchema("table", root), parquet.Compression(&parquet.Snappy),
		parquet.PageBufferSize(min(256<<10, max(1<<10, groupBytes/len(types)))))
	in, row := bufio.NewReaderSize(io.NewSectionReader(p.file, 0, math.MaxInt64), 64<<10), make(parquet.Row, len(types))
	var cell []byte
	for held := 0; p.rows > 0; p.rows-- {
		for j, t := range types {
			mark, err := binary.ReadUvarint(in)
			size := int(mark) - 1
			if mark == 0 {
				size = 8
			}
			if cell, held = slices.Grow(cell[:0], size)[:size], held+size+1; err == nil {
				_, err = io.ReadFull(in, cell)
			}
			if err != nil {
				return err
			}
			if mark == 0 {
				row[j] = parquet.DoubleValue(math.Float64frombits(binary.LittleEndian.Uint64(cell)))
			} else {
				row[j], _ = t.value(string(cell))
			}
			if row[j].IsNull() {
				row[j] = row[j].Level(0, 0, j)
			} else {
				row[j] = row[j].Level(0, 1, j)
			}
		}
		_, err := out.WriteRows([]parquet.Row{row})
		if err == nil && held > groupBytes {
			held, err = 0, out.Flush()
		}
		if err != nil {
			return err
		}
	}
	return out.Close()
}
