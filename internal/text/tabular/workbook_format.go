package tabular

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// numberFormat is what a cell's format says that its number stands for.
type numberFormat byte

const (
	plainFormat numberFormat = iota
	percentFormat
	dayFormat
	clockFormat   // shows the time of day, and may hide a date
	elapsedFormat // [h]:mm
)

// styleSheet is the part of a workbook that gives each style its format.
type styleSheet struct {
	Codes []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		ID int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

func (s styleSheet) formats() []numberFormat {
	custom := map[int]numberFormat{}
	for _, c := range s.Codes {
		custom[c.ID] = customFormat(c.Code)
	}
	formats := make([]numberFormat, max(1, len(s.Styles))) // style 0 need not be listed
	for i, style := range s.Styles {
		format, ok := custom[style.ID]
		if !ok {
			format = builtInFormat(style.ID)
		}
		formats[i] = format
	}
	return formats
}

// builtInFormat follows ECMA-376 part 1, 18.8.30. From 27 to 58 the formats are
// Chinese, Japanese or Korean, and from 59 Thai. One that is a time in some
// languages and a date in others counts as a time, which keeps any date.
func builtInFormat(id int) numberFormat {
	switch id {
	case 9, 10, 67, 68:
		return percentFormat
	case 14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58, 71, 72, 73, 74, 77, 81:
		return dayFormat
	case 18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 52, 53, 55, 56, 75, 76, 78, 80:
		return clockFormat
	case 46, 79:
		return elapsedFormat
	}
	return plainFormat
}

var (
	// formatTrimmings are literals, colours, locales, fractions of a second, and
	// the sections for negative numbers and text.
	formatTrimmings = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|general|standard|(s)[.,]0+|;.*`)
	elapsedCode     = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	// In dateCode, e is the year of an era, b the Buddhist year and aaa a weekday.
	dateCode = regexp.MustCompile(`[ydeb]|aaa|^[^hs]*m[^hs]*$`)
)

func customFormat(code string) numberFormat {
	code = strings.ToLower(code)
	switch bare := formatTrimmings.ReplaceAllString(code, "$1"); {
	case elapsedCode.MatchString(code):
		return elapsedFormat
	case strings.Contains(bare, "%"):
		return percentFormat
	case strings.ContainsAny(bare, "0#?"):
	case dateCode.MatchString(bare):
		return dayFormat
	case strings.ContainsAny(bare, "hs"):
		return clockFormat
	}
	return plainFormat
}

// spell writes a stored number in full, as the percentage, date or time that it is.
func (f numberFormat) spell(stored string, from1904 bool) string {
	const (
		lastDay = 2958465 // 9999-12-31
		// A clock that runs past midnight is on one of the calendar's first days.
		firstHiddenDay = 366
	)
	if f == plainFormat {
		return stored
	}
	v, ok := parsePlain(stored)
	switch {
	case ok && f == percentFormat:
		return strconv.FormatFloat(100*v, 'g', 15, 64) + "%"
	case !ok || math.Abs(v) >= lastDay+1 || v < 0 && f != dayFormat:
		return stored
	case f == elapsedFormat || f == clockFormat && v < firstHiddenDay:
		ms := int64(math.Round(v * 86400e3))
		return fmt.Sprintf("%02d:%02d:%06.3f", ms/3600e3, ms/60e3%60, float64(ms%60e3)/1e3)
	case from1904:
		v += 1462
	}
	if v < 1 {
		v-- // Excel has no such days, and other writers count no 29 February 1900
	}
	return serialTime(v).Format(time.DateTime + ".999")
}
