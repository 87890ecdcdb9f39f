package tabular_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ockham-gp/ockham/internal/text/tabular"
)

func TestWeeksInSixDigits(t *testing.T) {
	weeks := tabular.Options{DateFormat: "YYYYWW"}
	check(t, map[string]file{
		"weeks":      {text: "week,y\n202053,1\n202101,2\n", want: "week>y|202053>1|202101>2", says: "form YYYYWW"},
		"one year":   {text: "week,y\n202101,1\n202102,2\n", want: "week>y|202101>1|202102>2", says: "form YYYYWW"},
		"period":     {text: "period,y\n202151,1\n202152,2\n", want: "period>y|202151>1|202152>2", says: "form YYYYWW"},
		"Sundays":    {text: "week,y\n201453,1\n201501,2\n", want: "week>y|201453>1|201501>2", says: "YYYYWW-SUNDAY"},
		"months":     {text: "date,y\n202101,1\n202102,2\n", want: "date>y|2021-01>1|2021-02>2", says: "form YYYYMM"},
		"either":     {text: "week,y\n202112,1\n202201,2\n", want: "week>y|202112>1|202201>2", says: "weeks or months"},
		"other name": {text: "t,y\n202151,1\n202152,2\n", want: "t>y|202151>1|202152>2", says: "--date-format YYYYWW"},
		"amounts":    {text: "pay per week,y\n200000,1\n210025,2\n", want: "pay per week>y|200000>1|210025>2"},
		"no week 53": {text: "week,y\n202152,1\n202153,2\n", says: `line 3, column "week": "202153" is not a week that exists`},
		"week 0":     {text: "x,week,y\n1,202152,1\n2,202200,2\n", o: weeks, says: `"202200" is not a week that exists`},
	})
}

func TestEveryISOWeekIsItsMonday(t *testing.T) {
	text, first := "week,y\n", time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range 2000 {
		year, week := first.AddDate(0, 0, 7*i).ISOWeek()
		text += fmt.Sprintf("%d%02d,%[1]d%02d\n", year, week)
	}
	tab, err := tabular.Read(t.Context(), strings.NewReader(text), "f", tabular.Options{})
	if err != nil {
		t.Fatal(err)
	}
	d, _, err := tab.Data(tabular.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	for i, y := range d.Y {
		if c, v := d.Inputs[0], d.X.At(i, 0); !c.Calendar.Time(v).Equal(first.AddDate(0, 0, 7*i)) || c.Format(v) != fmt.Sprint(y) {
			t.Fatalf("%v is %v, printed as %s", y, c.Calendar.Time(v), c.Format(v))
		}
	}
}

func TestASeriesJoinsThePartsOfItsDates(t *testing.T) {
	for text, want := range map[string]string{
		"year,month,y\n2020,12,1\n2021,01,2\n2021,,3\n":      "year>y|2020-12>1|2021-01>2",
		"y,Monat,Jahr\n1,Dez,2020\n2,März,2021\n":            "Jahr>y|2020-12>1|2021-03>2",
		"year,quarter,y\n2020,4,1\n2021,Q1,2\n":              "year>y|2020-Q4>1|2021-Q1>2",
		"year,week,y\n2020,53,1\n2021,1,2\n":                 "year>y|2020-12-28>1|2021-01-04>2",
		"year,month,day,y\n2020,2,29,1\n2020,Mar,1,2\n":      "year>y|2020-02-29>1|2020-03-01>2",
		"year,fires per month\n2020,3\n2021,4\n":             "year>fires per month|2020>3|2021>4",
		"year,month,y\n2020,25,1\n2020,26,2\n":               "year month>y|2020 25>1|2020 26>2",
		"date,year,month,y\n2020-01-05,2020,1,1\n":           "date year month>y|2020-01-05 2020 1>1",
		"year,month,y\n2020,11,1\n2020,12,2\n2020,13,3\n":    `line 4, column "year": "2020", with "13" in column "month", is not a month`,
		"year,month,y\n2020,May,1\n2020,Jun,2\n2020,Jly,3\n": `"Jly"`,
	} {
		tab, err := tabular.Read(t.Context(), strings.NewReader(text), "f", tabular.Options{})
		if err != nil {
			t.Fatal(err)
		}
		d, _, err := tab.Series(tabular.Selection{}, nil)
		if err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		} else if err == nil && digest(d) != want {
			t.Errorf("%q: got %s, want %s", text, digest(d), want)
		}
	}
}
