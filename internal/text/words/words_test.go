package words

import (
	"errors"
	"strconv"
	"testing"
)

type digitsAsked struct{}

func (digitsAsked) Rounded(digits int) string { return strconv.Itoa(digits) }

func TestWords(t *testing.T) {
	for _, c := range [][2]string{
		{Number(12345.6), "12350"},
		{Rounded(digitsAsked{}, nil), "4"},
		{Rounded(digitsAsked{}, errors.New("unknown")), ""},
		{Percent(0.95), "95.0%"},
		{ShortPercent(1), "100%"},
		{ShortPercent(0.995), "99.5%"},
		{Thousands("1234567.1234"), "1,234,567.1234"},
		{Count(1, "row"), "1 row"},
		{Count(1200, "row"), "1200 rows"},
		{GroupedCount(0, "row"), "0 rows"},
		{GroupedCount(1200, "row"), "1,200 rows"},
		{List(nil), ""},
		{List([]string{"a"}), "a"},
		{List([]string{"a", "b", "c"}), "a, b and c"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
