package tabular

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/internal/base/fault"
)

// The size of a sheet in Excel.
const (
	sheetRows    = 1 << 20
	sheetColumns = 1 << 14
)

// cellBreak parts the cells of a stored row.
const cellBreak = "\x00"

var (
	onOneLine    = strings.NewReplacer("\r", " ", "\n", " ", cellBreak, " ")
	errVastSheet = fault.TooLarge("the sheet's text is past the limit of %d MiB; delete any stray cells far from the table, or save it as CSV", maxUnpackedBytes>>20)
)

// sheet is the text of a sheet's cells. It is held whole, since its width and
// its merged ranges are known only at its end. Rows and columns count from 0.
type sheet struct {
	book   *workbook
	name   string
	rows   []string            // up to the last that holds a value
	used   []bool              // which columns hold a value, up to the last that does
	merged map[int][]cellRange // by top row
	size   int                 // of the cells' text
	// uncomputed names a formula with no value. zero names one that is 0, which is
	// what some writers put in them all, and computed says that another is not.
	uncomputed, zero string
	computed         bool
}

type cellRange struct{ left, right, bottom int }

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// eachChild calls f, which must read it to its end, on each element inside the
// open one.
func eachChild(d *xml.Decoder, f func(xml.StartElement) error) error {
	for {
		token, err := d.Token()
		switch e := token.(type) {
		case xml.StartElement:
			err = f(e)
		case xml.EndElement:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// parsePlace reads the name of a cell, such as B7.
func parsePlace(place string) (row, column int, ok bool) {
	digits := strings.TrimLeft(place, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	for _, letter := range place[:len(place)-len(digits)] {
		column = min(26*column+int(letter-'A')+1, sheetColumns+1)
	}
	row, err := strconv.Atoi(digits)
	return row - 1, column - 1, err == nil && row >= 1 && column >= 1 && column <= sheetColumns
}

func placeName(row, column int) string {
	name := strconv.Itoa(row + 1)
	for ; column >= 0; column = column/26 - 1 {
		name = string(rune('A'+column%26)) + name
	}
	return name
}

func (s *sheet) UnmarshalXML(d *xml.Decoder, _ xml.StartElement) error {
	row := -1
	read := func(e xml.StartElement) error {
		switch e.Name.Local {
		case "row":
			number, err := strconv.Atoi(cmp.Or(attribute(e, "r"), strconv.Itoa(row+2)))
			if err != nil || number <= row+1 || number > sheetRows {
				return fmt.Errorf("row %s cannot follow row %d", quote(attribute(e, "r")), row+1)
			}
			row = number - 1
			return s.readRow(d, row)
		case "mergeCell":
			first, last, _ := strings.Cut(attribute(e, "ref"), ":")
			top, left, ok := parsePlace(first)
			bottom, right, also := parsePlace(cmp.Or(last, first))
			if !ok || !also || bottom < top || right < left {
				return fmt.Errorf("%s is not a range of cells", quote(attribute(e, "ref")))
			}
			s.merged[top] = append(s.merged[top], cellRange{left, right, bottom})
		}
		return d.Skip()
	}
	return eachChild(d, func(e xml.StartElement) error {
		if e.Name.Local == "sheetData" || e.Name.Local == "mergeCells" {
			return eachChild(d, read)
		}
		return d.Skip()
	})
}

func (s *sheet) readRow(d *xml.Decoder, row int) error {
	cells, column := make([]string, 0, min(len(s.used), 64)), -1
	err := eachChild(d, func(e xml.StartElement) error {
		if e.Name.Local != "c" {
			return d.Skip()
		}
		_, next, ok := parsePlace(attribute(e, "r"))
		if attribute(e, "r") == "" {
			next, ok = column+1, column+1 < sheetColumns
		}
		if !ok || next <= column {
			return fmt.Errorf("cell %s is out of place in row %d", quote(attribute(e, "r")), row+1)
		}
		column = next
		text, err := s.readCell(d, e, row, column)
		if err != nil {
			return fmt.Errorf("cell %s: %w", placeName(row, column), err)
		}
		if text == "" {
			return nil
		}
		if s.size += len(text) + column + 1 - len(cells); s.size > maxUnpackedBytes {
			return errVastSheet
		}
		cells, s.used = append(extend(cells, column), onOneLine.Replace(text)), extend(s.used, column+1)
		s.used[column] = true
		return nil
	})
	if len(cells) > 0 {
		s.rows = append(extend(s.rows, row), strings.Join(cells, cellBreak))
	}
	return err
}

// extend pads a list with zero values to at least the length.
func extend[T any](list []T, length int) []T {
	return append(list, make([]T, max(0, length-len(list)))...)
}

func (s *sheet) readCell(d *xml.Decoder, start xml.StartElement, row, column int) (string, error) {
	var value string
	var stored, formula bool
	err := eachChild(d, func(e xml.StartElement) error {
		switch e.Name.Local {
		case "v":
			stored = true
			return d.DecodeElement(&value, &e)
		case "is":
			return d.DecodeElement((*richText)(&value), &e)
		case "f":
			formula = true
		}
		return d.Skip()
	})
	kind := attribute(start, "t")
	switch {
	case !formula:
	case value == "" && (!stored || kind != "str"): // only text can be computed to be empty
		s.uncomputed = cmp.Or(s.uncomputed, placeName(row, column))
	case value == "0" && s.book.Formulas.Stale:
		s.zero = cmp.Or(s.zero, placeName(row, column))
	default:
		s.computed = true
	}
	if err != nil || value == "" {
		return "", err
	}
	switch kind {
	case "s":
		text, err := lookUp(s.book.texts, value, "shared text")
		return string(text), err
	case "b":
		truth, err := strconv.ParseBool(trim(value))
		return strings.ToUpper(strconv.FormatBool(truth)), err
	case "str":
		return unescape(value), nil
	case "", "n":
		format, err := lookUp(s.book.formats, cmp.Or(attribute(start, "s"), "0"), "style")
		return format.spell(value, s.book.Dates.From1904), err
	}
	return value, nil
}

func lookUp[T any](list []T, index, noun string) (item T, err error) {
	i, err := strconv.Atoi(trim(index))
	if err != nil || i < 0 || i >= len(list) {
		return item, fmt.Errorf("there is no %s %s", noun, quote(index))
	}
	return list[i], nil
}

// csv gives up the sheet's rows, each as wide as the widest. A merged range gives
// its value to all its cells, except where it only makes room: in a row or a
// column with no value of its own, and along a title or a footnote.
func (s *sheet) csv() (io.Reader, error) {
	if !s.computed {
		s.uncomputed = cmp.Or(s.uncomputed, s.zero)
	}
	if s.uncomputed != "" {
		return nil, fmt.Errorf("sheet %s, cell %s: the formula has no saved value; open the workbook in a spreadsheet, recalculate and save it", quote(s.name), s.uncomputed)
	}
	width := len(s.used)
	if width > maxUnpackedBytes/len(s.rows) {
		return nil, errVastSheet
	}
	// For each column, the value of its latest range, and the row below that.
	values, ends := make([]string, width), make([]int, width)
	lines, size, inTable := make([]io.Reader, len(s.rows)), 0, false
	for i, row := range s.rows {
		cells := extend(strings.Split(row, cellBreak), width)
		lone := strings.TrimLeft(row, cellBreak)
		several := strings.Contains(lone, cellBreak) || row != "" && slices.Max(ends) > i
		inTable = inTable || several
		prose := !several && (!inTable || !isValue(lone))
		for _, r := range s.merged[i] {
			for j := r.left; j <= min(r.right, width-1); j++ {
				if ends[j] > i {
					return nil, damagedWorkbook(fmt.Sprintf("sheet %s, where merged ranges overlap at cell %s", quote(s.name), placeName(i, j)))
				}
				if values[j], ends[j] = cells[r.left], r.bottom+1; j > r.left && (prose || !s.used[j]) {
					values[j] = ""
				}
			}
		}
		for j, cell := range cells {
			if i < ends[j] && row != "" {
				cell = values[j]
			}
			if size += len(cell) + 1; size > maxUnpackedBytes {
				return nil, errVastSheet
			}
			cells[j] = quoteCell(cell)
		}
		lines[i], s.rows[i] = strings.NewReader(strings.Join(cells, ",")+"\n"), ""
	}
	return io.MultiReader(lines...), nil
}
