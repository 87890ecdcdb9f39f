package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Options settle what a file leaves open. The zero value works everything out
// from the file. Messages refer to each field by the command's flag for it.
type Options struct {
	// Separator (--separator) is one character, or "comma", "semicolon",
	// "tab", "pipe", "space" (any run of blanks) or "none" (one column).
	Separator string
	// Decimal (--decimal) is "." or ",", or "point" or "comma".
	Decimal string
	// Header (--header) is "yes" or "no": whether a row names the columns.
	Header string
	// Skip (--skip) is a number of lines to ignore at the top of the file.
	Skip int
	// Sheet (--sheet) is the name or 1-based number of a workbook's sheet. The
	// default is the first visible one that is not empty.
	Sheet string
	// DateFormat (--date-format) gives the order of a date's parts: "dmy",
	// "mdy", "ymd", or a pattern such as "DD/MM/YYYY" or "%d/%m/%Y". Dates
	// written as plain numbers take a pattern such as "YYYYMMDD", or "excel",
	// "unix" or "unix-ms".
	DateFormat string
	// Missing (--missing) lists further markers for a missing value.
	Missing []string
}

// Validate reports an option that has no meaning, whatever the file.
func (o Options) Validate() error {
	_, err := o.parse()
	return err
}

// settings are Options in the form that the reader uses. Zero means not given.
type settings struct {
	separator byte
	decimal   byte
	header    string
	skip      int
	sheet     string
	dates     dateFormat
	missing   markers
}

func (o Options) parse() (settings, error) {
	s := settings{header: strings.ToLower(o.Header), skip: o.Skip, sheet: o.Sheet, missing: newMarkers(o.Missing)}
	named := map[string]byte{
		"comma": ',', "semicolon": ';', "tab": '\t', `\t`: '\t', "pipe": '|', "space": anyBlanks, "none": oneColumn,
	}
	if s.separator = named[strings.ToLower(o.Separator)]; s.separator == 0 && o.Separator != "" {
		if len(o.Separator) != 1 || !strings.Contains("\t ,;|:~^!&*/\\@", o.Separator) {
			return s, fmt.Errorf("--separator %s is not known; give a punctuation mark, or comma, semicolon, tab, pipe, space or none", quote(o.Separator))
		}
		s.separator = o.Separator[0]
	}
	marks := map[string]byte{".": '.', "point": '.', "dot": '.', ",": ',', "comma": ','}
	if s.decimal = marks[strings.ToLower(o.Decimal)]; s.decimal == 0 && o.Decimal != "" {
		return s, fmt.Errorf("--decimal %s is not known; give point or comma", quote(o.Decimal))
	}
	if s.header != "" && s.header != "yes" && s.header != "no" {
		return s, fmt.Errorf("--header %s is not known; give yes or no", quote(o.Header))
	}
	if o.Skip < 0 {
		return s, fmt.Errorf("--skip %d is negative; give a number of lines", o.Skip)
	}
	var err error
	s.dates, err = parseDateFormat(o.DateFormat)
	return s, err
}

// quote makes a user's text safe and short enough for a message.
func quote(s string) string {
	const longest = 60
	count := 0
	for i := range s {
		if count++; count > longest {
			return strconv.Quote(s[:i] + "…")
		}
	}
	return strconv.Quote(s)
}

// quoteSome quotes the first few items of a list.
func quoteSome(items []string) string {
	const most = 5
	quoted := make([]string, min(len(items), most))
	for i := range quoted {
		quoted[i] = quote(items[i])
	}
	if len(items) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}

// counted returns "1 row" or "2 rows".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// notes tell the user what was skipped or guessed.
type notes []string

func (n *notes) add(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }

// once adds a note that several columns may prompt.
func (n *notes) once(note string) {
	if !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}
