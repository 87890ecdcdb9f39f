package tabular

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/dataset"
)

var (
	subtotalWords = []string{"subtotal", "subtotals", "sub-total", "sub total", "grand total", "zwischensumme", "sous-total", "小計"}
	totalWords    = append([]string{"total", "totals", "sum", "summe", "gesamt", "合計"}, subtotalWords...)
)

func isAmong(words []string, cell string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(word) == len(cell) && strings.EqualFold(word, cell) })
}

func bareLabel(cell string) string { return strings.TrimSuffix(trim(cell), ":") }

func isTotal(cell string) bool { return isAmong(totalWords, bareLabel(cell)) }

// namesTotal also accepts "Total North" and "2024 total".
func namesTotal(words []string, cell string) bool {
	if cell == "" || isDigit(cell[0]) && isDigit(cell[len(cell)-1]) {
		return false
	}
	cell = bareLabel(cell)
	first, _, several := strings.Cut(cell, " ")
	return isAmong(words, cell) || several && (isAmong(words, bareLabel(first)) || isAmong(words, cell[strings.LastIndexByte(cell, ' ')+1:]))
}

// isLevel reports whether the model that the file is for knows the label.
func (f *form) isLevel(cell string) bool {
	return slices.ContainsFunc(f.trained, func(c dataset.Column) bool { return isAmong(c.Levels, trim(cell)) })
}

// totals finds the rows inside a table that sum up others.
type totals struct {
	skipped, kept lineList
	isCategory    bool // "Total" has been kept as data
	// above holds the rows since the last total. Few tables have one, so they
	// are added up only on demand.
	above [][]string
	size  int
}

// skips reports whether a row is a total. It must see each row in turn.
func (t *totals) skips(r record, f *form) bool {
	const (
		labelColumns = 4
		mostBytes    = 4 << 20
	)
	j := slices.IndexFunc(r.cells[:min(len(r.cells), len(f.names), labelColumns)], func(cell string) bool { return namesTotal(totalWords, cell) })
	if j < 0 || r.fault != nil || f.isLevel(r.cells[j]) {
		if t.size += len(r.text) + 16*len(r.cells); t.size < mostBytes && len(r.cells) >= len(f.names) {
			t.above = append(t.above, slices.Clone(r.cells[:len(f.names)]))
		}
		return false
	}
	// "Total" may be a category. Then it is in a column of text, and does not add up.
	skip := f.valued[j] || namesTotal(subtotalWords, r.cells[j]) ||
		!t.isCategory && (t.skipped != nil && isTotal(r.cells[j]) || t.addsUp(r, f))
	clear(t.above)
	if t.above, t.size = t.above[:0], 0; skip {
		t.skipped.add(r.line)
	} else {
		t.kept.add(r.line)
		t.isCategory = t.isCategory || isTotal(r.cells[j])
	}
	return skip
}

// addsUp reports whether all of a row's numbers are the sums of those above, or
// one is that could hardly be so by chance. The others may be means or keys.
func (t *totals) addsUp(r record, f *form) bool {
	const rounding = 1e-3
	width, mark := len(f.names), cmp.Or(f.decimal, f.usualMark, '.')
	numbers, sums := 0, 0
	for j, cell := range r.cells[:min(len(r.cells), width)] {
		total, _, ok := parseNumber(trim(cell), mark)
		if !ok {
			continue
		}
		sum, terms := 0.0, 0
		for _, row := range t.above {
			if v, _, ok := parseNumber(trim(row[j]), mark); ok && v != 0 {
				sum, terms = sum+v, terms+1
			}
		}
		if numbers++; math.Abs(sum-total) < rounding*math.Abs(total) {
			if sums++; terms > 1 && (math.Abs(total) >= 10 || total != math.Trunc(total)) {
				return true
			}
		}
	}
	return sums > 0 && sums == numbers
}
