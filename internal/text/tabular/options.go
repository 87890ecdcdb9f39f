package tabular

import (
	"strings"

	"github.com/ockham-gp/ockham/internal/base/fault"
)

// Options are table.Options.
type Options struct {
	Separator  string
	Decimal    string
	Header     string
	Skip       int
	Sheet      string
	DateFormat string
	Missing    []string
	AllowEmpty bool
}

// Validate reports an option that has no meaning, whatever the file.
func (o Options) Validate() error {
	_, err := o.parse(fields)
	return err
}

// ValidateFlags is Validate in the terms of [WithFlags].
func (o Options) ValidateFlags() error {
	_, err := o.parse(commandFlags)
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
	option    *terms
}

func (o Options) parse(option *terms) (settings, error) {
	s := settings{option: option, header: strings.ToLower(o.Header), skip: o.Skip, sheet: o.Sheet, missing: newMarkers(o.Missing)}
	named := map[string]byte{
		"comma": ',', "semicolon": ';', "tab": '\t', `\t`: '\t', "pipe": '|', "space": anyBlanks, "none": oneColumn,
	}
	if s.separator = named[strings.ToLower(o.Separator)]; s.separator == 0 && o.Separator != "" {
		if len(o.Separator) != 1 || !strings.Contains("\t ,;|:~^!&*/\\@", o.Separator) {
			return s, fault.Model("%s %s is not known; give a punctuation mark, or comma, semicolon, tab, pipe, space or none", option.separator, quote(o.Separator))
		}
		s.separator = o.Separator[0]
	}
	marks := map[string]byte{".": '.', "point": '.', "dot": '.', ",": ',', "comma": ','}
	if s.decimal = marks[strings.ToLower(o.Decimal)]; s.decimal == 0 && o.Decimal != "" {
		return s, fault.Model("%s %s is not known; give point or comma", option.decimal, quote(o.Decimal))
	}
	if s.header != "" && s.header != "yes" && s.header != "no" {
		return s, fault.Model("%s %s is not known; give yes or no", option.header, quote(o.Header))
	}
	if o.Skip < 0 {
		return s, fault.Model("%s %d is negative; give a number of lines", option.skip, o.Skip)
	}
	var err error
	s.dates, err = parseDateFormat(o.DateFormat, option.dateFormat)
	return s, err
}
