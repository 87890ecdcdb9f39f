package tabular

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ockham-gp/ockham/internal/text/words"
)

// findHeader sets the header, if there is one, and the line where data starts.
// It returns the records from there on.
func (f *form) findHeader(records, comments []record, expected []string, n *notes) ([]record, error) {
	first := slices.IndexFunc(records, func(r record) bool {
		values, texts := f.tally(r.cells)
		return values > 0 && texts == 0 && f.fits(r)
	})
	at, err := f.pickHeader(records, first, expected)
	if err != nil {
		return nil, err
	}
	top := at
	if at < 0 {
		// Rows above the first sound one are data too, if they could be.
		for top = max(first, 0); top > 0 && f.fits(records[top-1]) && f.mayBeData(records[top-1]); {
			top--
		}
		if f.header == "yes" || f.header == "" && f.countsUp(records[top:]) {
			at = top
		}
	}
	if top > 0 {
		n.add("skipped %s above the table, starting with %s", words.Count(top, "line"), quote(records[0].text))
	}
	if at >= 0 && f.header != "no" {
		return f.takeHeader(records[at], records[at+1:], n), nil
	}
	f.start = records[top].line
	if f.header != "no" && !f.takeCommentedHeader(comments, n) {
		n.add("found no header, so line %d is data and the columns are column1, column2 and so on; %s changes that", f.start, f.option.set(f.option.header, "yes"))
	}
	return records[top:], nil
}

// fits reports whether a record is as wide as the table, blank cells aside.
func (f *form) fits(r record) bool {
	return len(r.cells) >= len(f.valued) && filledTo(r.cells) <= len(f.valued)
}

func (f *form) mayBeData(r record) bool {
	values, texts := f.tally(r.cells)
	return values > 0 || texts == 0 && filledTo(r.cells) > 1 || len(f.valued) == 1
}

// nameCount counts the different cells of a record that could name a column.
func (f *form) nameCount(r record) int {
	names := map[string]bool{}
	for _, cell := range r.cells {
		if strings.ContainsFunc(cell, unicode.IsLetter) && !isValue(cell) && !isInfinite(cell) {
			names[cell] = true
		}
	}
	return len(names)
}

// pickHeader returns the index of the record that names the columns, or -1.
// first is the index of the first sound row of data, or -1.
func (f *form) pickHeader(records []record, first int, expected []string) (int, error) {
	above := records
	if first >= 0 {
		above = records[:first+1] // which may be names that are numbers
	}
	at, most := -1, 0
	for i, r := range above {
		if count := countAmong(r.cells, expected); count > most {
			at, most = i, count
		}
	}
	if at >= 0 {
		return at, nil
	}
	if first < 0 {
		return f.headerOfText(records), nil
	}
	above, rival := records[:first], -1
	for i, r := range above {
		_, texts := f.tally(r.cells)
		count := f.nameCount(r)
		// A header of the wrong width is still the header if the data follows
		// at once: the mismatch must be reported, not skipped as a title.
		adjoins := i == first-1 && records[first].line == r.line+1 && count > 1 && 2*count > len(f.valued)
		if texts == 0 || count == 0 || !f.fits(r) && !f.namesAll(r, records[first]) && (!adjoins || at >= 0) {
			continue
		}
		if count == 1 && filledTo(r.cells) == 1 && filledTo(records[first].cells) > 1 {
			continue // a title, padded with separators
		}
		follows := at >= 0 && r.line == above[at].line+1
		switch {
		case follows && f.isUnits(r) && 2*most >= count && most > 1:
		case count == most && follows && rival < 0 && !isCaption(above[at]):
			at, rival = i, at
		case count >= most:
			at, most, rival = i, count, -1
		}
	}
	if rival >= 0 && f.header != "no" {
		return 0, fmt.Errorf("line %d (%s) and line %d (%s) could each be the header; give %s if it is the second, or else correct or remove the second",
			above[rival].line, quote(above[rival].text), above[at].line, quote(above[at].text), f.option.set(f.option.skip, above[rival].line))
	}
	return at, nil
}

// namesAll reports whether r spans a row of data but for its trailing separators.
func (f *form) namesAll(r, data record) bool {
	return len(r.cells) < len(f.valued) && len(r.cells) >= filledTo(data.cells)
}

func countAmong(cells, names []string) int {
	const enough = 20 // to tell the header, and the search is quadratic
	return countFunc(names[:min(len(names), enough)], func(name string) bool {
		return slices.ContainsFunc(cells, func(cell string) bool { return strings.EqualFold(cell, name) })
	})
}

// headerOfText finds the header where no row is plainly data: it is the first
// full row, unless its cells come again below, as levels do.
func (f *form) headerOfText(records []record) int {
	at := max(0, slices.IndexFunc(records, func(r record) bool { return f.fits(r) && filledTo(r.cells) >= min(2, len(f.valued)) }))
	for j, cell := range records[at].cells {
		again := slices.ContainsFunc(records[at+1:], func(r record) bool { return j < len(r.cells) && r.cells[j] == cell })
		if again && cell != "" && f.header != "yes" {
			return -1
		}
	}
	if f.nameCount(records[at]) == 0 {
		return -1
	}
	return at
}

// countsUp recognises a first row of names that are numbers: 0, 1, 2 as pandas
// writes them, or successive years.
func (f *form) countsUp(records []record) bool {
	runs := func(r record) bool {
		cells := r.cells[:filledTo(r.cells)]
		for len(cells) > 0 && !isValue(cells[0]) {
			cells = cells[1:]
		}
		for j, cell := range cells {
			if len(cell) > 4 || !allDigits(cell) || atoi(cell) != atoi(cells[0])+j {
				return false
			}
		}
		return len(cells) >= 3 && cells[0] == "0" || len(cells) >= 2 && atoi(cells[0]) >= 1800 && atoi(cells[0]) <= 2100
	}
	return len(records) > 1 && runs(records[0]) && !slices.ContainsFunc(records[1:], runs)
}

var (
	unitPattern = regexp.MustCompile(`(?i)^([(\[].*[)\]]|.*[/%°²³^$€£].*|[-=: ]+|y{2,4}[-. ].*|dd[-. ].*|hh:.*|deg.*|units?|utc|` +
		`[kmcnµμu]?(m|g|s|l|w|wh|v|a|j|n|pa|hz|mol|bar)[23]?|hpa|[cfkht]|min|sec|(second|minute|hour|day|year)s|pp[mb]|usd|eur|gbp|ft|in|lbs?|mph|rpm|db)$`)
	captionPattern = regexp.MustCompile(`(?i)[:=]|^(source|title|exported|created|generated|author|report|note|station|table|series)\b`)
)

// isUnits reports whether most of the cells above columns of values are units.
func (f *form) isUnits(r record) bool {
	lead := 0
	for j, cell := range r.cells[:min(len(r.cells), len(f.valued))] {
		if f.valued[j] && unitPattern.MatchString(cell) {
			lead++
		} else if f.valued[j] && cell != "" {
			lead--
		}
	}
	return lead >= 0
}

// isCaption recognises a title, or a detail of the export such as "Source: x".
func isCaption(r record) bool {
	return captionPattern.MatchString(r.cells[0]) || len(r.cells) == 1 && strings.Contains(r.cells[0], " ")
}

var rulePattern = regexp.MustCompile(`^[-=+|:,;\s]*(---|===)[-=+|:,;\s]*$`)

// takeHeader returns the body without any units or ruled line at its top.
func (f *form) takeHeader(header record, body []record, n *notes) []record {
	f.headerLine, f.start = header, header.line+1+strings.Count(strings.Join(header.cells, ""), "\n")
	if values, _ := f.tally(header.cells); values > 0 && f.header == "" {
		n.add("took line %d for the header, though some names are numbers; %s changes that", header.line, f.option.set(f.option.header, "no"))
	}
	for len(body) > 1 {
		r := body[0]
		values, texts := f.tally(r.cells)
		dashes := len(f.valued) > 1 && strings.Contains(r.text, "-") && strings.Trim(strings.Join(r.cells, ""), "-") == ""
		units := values == 0 && texts > 0 && (f.isUnits(r) || texts > 1)
		if !units && !dashes && !rulePattern.MatchString(r.text) {
			break
		}
		n.add("skipped line %d below the header, %s, which holds no data", r.line, quote(r.text))
		f.start, body = r.line+1, body[1:]
	}
	return body
}

// takeCommentedHeader takes names from a comment just above the data, which is
// where NumPy and gnuplot put them.
func (f *form) takeCommentedHeader(comments []record, n *notes) bool {
	i := slices.IndexFunc(comments, func(r record) bool { return r.line == f.start-1 })
	if i < 0 || strings.Contains(comments[i].text, "```") {
		return false
	}
	line := comments[i].line
	records, _, _ := sample([]string{strings.TrimLeft(comments[i].text, "#/ ")}, line-1, f.separator, 1) // a fault gives none
	if len(records) == 0 || !f.fits(records[0]) || f.nameCount(records[0]) < filledTo(records[0].cells)-1 || isCaption(records[0]) {
		return false
	}
	if values, texts := f.tally(records[0].cells); values > 0 || texts == 0 {
		return false
	}
	f.headerLine = records[0]
	n.add("took the column names from the comment on line %d", line)
	return true
}
