package tabular_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ockham-gp/ockham/internal/text/tabular"
)

func TestStrayQuotesSwallowNoRows(t *testing.T) {
	const stray = `line 3 opens a quote (") that is not closed before line `
	x := tabular.Selection{Target: "y", Inputs: []string{"x"}}
	check(t, map[string]file{
		"one column":    {text: "x,k,y\n1,a,1\n2,\"big,2\n3,a,\n\n4,5\",4\n", says: stray + "6"},
		"ditto marks":   {text: "x;k;y\n1;a;1\n2;\";2\n3;\";3\n4;a;4\n", says: stray + "4"},
		"last column":   {text: "x,y,k\n1,1,a\n2,2,\"b\n3,3,c\n4,4,d\"\n", says: stray + "5"},
		"first to last": {text: "j,x,k\na,1,a\n\"b,2,b\nc,3,c\nd,4,5\"\n", says: stray + "5"},
		"no numbers":    {text: "j,k\na,a\nb,\"b\nc,c\nd,d\ne,e\"\n", says: stray + "6"},
		"aligned":       {text: "x k y\n1 a 1\n2 \"b 2\n3 c\" 3\n4 d 4\n", says: stray + "4"},

		"an address":   {text: "x,k,y\n1,\"Acme, Inc.\n12, High St, 3\nLeeds\",5\n2,b,6\n", s: x, want: "x>y|1>5|2>6", says: "several lines, starting on line 2"},
		"prose at end": {text: "x,y,k\n1,5,\"a, b\nc, d, e\nf, g, h\"\n2,6,b\n", s: x, want: "x>y|1>5|2>6"},
		"in a name":    {text: "x,\"y\n(kg, dry)\"\n1,5\n2,6\n", want: "x>y (kg, dry)|1>5|2>6"},
	})
	rows, err := listPart(t, "x,k,y\n1,a,1\n2,\"b,2\n3,c,3\n4,5\",4\n", tabular.Options{}, tabular.Part{})
	if want := []string{"[2] ", "opens a quote", "[4] ", "[5] "}; err != nil || !slices.EqualFunc(rows, want, strings.Contains) {
		t.Errorf("a lenient stream gives %q, %v", rows, err)
	}
}

func TestTotalsAreLeftOutAndCategoriesKept(t *testing.T) {
	table := func(first, second string) string {
		return "k,x,y\nN,1,10.5\nN,2,20\n" + first + "\nS,3,5\nS,4,6\n" + second + "\nW,5,1\n"
	}
	const clean = "k x>y|N 1>10.5|N 2>20|S 3>5|S 4>6|W 5>1"
	check(t, map[string]file{
		"subtotals":     {text: table("Subtotal,2,30.5", "SUBTOTAL:,11"), want: clean, says: "totals on lines 4, 7"},
		"totals":        {text: table("Total,1.5,30.5", "Total,3.5,11"), want: clean, says: "totals on lines 4, 7"},
		"named":         {text: table("N Total,,30.5", "Total S,,11") + "Grand Total,,42.5\n", want: clean, says: "totals on lines 4, 7"},
		"among numbers": {text: table("N,Total,15.25", "S,Total,5.5"), want: clean, says: "totals on lines 4, 7"},
		"among dates":   {text: "t;y\n2024-01-02;1,5\nJanuary total;1,5\n2024-02-03;2\n", want: "t>y|2024-01-02>1.5|2024-02-03>2", says: "line 3"},
		"a category":    {text: "k,x,y\nBP,1,5\nBP,2,6\nTotal,3,7\nBP,4,8\nTotal,5,8\n", want: "k x>y|BP 1>5|BP 2>6|Total 3>7|BP 4>8|Total 5>8", says: "kept lines 4, 6"},
		"same year":     {text: "k,x,y\nBP,2020,5\nTotal,2020,7\nBP,2021,8\n", want: "k x>y|BP 2020>5|Total 2020>7|BP 2021>8", says: "kept line 3"},
		"sorted last":   {text: "k,y\nBP,5\nBP,6\nTotal,7\nTotal,8\n", want: "k>y|BP>5|BP>6|Total>7|Total>8", says: "kept lines 4, 5"},
		"a title":       {text: "k,y\nUp,5\nTotal Recall,7\nUp,6\nTotal,18\n", want: "k>y|Up>5|Total Recall>7|Up>6", says: "below the table"},
	})
	d, _, err := load("k,x,y\nBP,1,5\nTotal,2,7\nBP,3,8\n", tabular.Options{}, tabular.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	if got, _, err := stream("k,x\nBP,1\nSubtotal,1\nBP,2\nTotal,2\n", tabular.Layout{Inputs: d.Inputs}); got != "BP 1>BP 2>Total 2>" {
		t.Errorf("a model that knows Total gets %q, %v", got, err)
	}
}

func TestAFarDateIsNamed(t *testing.T) {
	series := func(year, count, months, days int) (dates []string) {
		for i := range count {
			dates = append(dates, time.Date(year, time.Month(1+i*months), 1+i*days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
		}
		return dates
	}
	with := func(dates []string, odd ...string) []string { return slices.Insert(dates, 3, odd...) }
	for name, c := range map[string]struct {
		dates          []string
		named, refused bool
	}{
		"late":            {with(series(2023, 30, 0, 1), "2203-01-04"), true, true},
		"early":           {with(series(2023, 6, 0, 1), "1923-01-04"), true, true},
		"two":             {with(series(2023, 30, 0, 1), "3023-01-04", "3023-01-05"), true, true},
		"long and dense":  {with(series(1750, 3240, 1, 0), "2250-04-01"), true, true},
		"wrong decade":    {with(series(2023, 30, 0, 1), "2032-01-04"), true, false},
		"centuries":       {series(1000, 10, 1200, 0), false, false},
		"thin early on":   {with(series(1900, 120, 12, 0), "1600-01-01", "1700-01-01", "1800-01-01"), false, false},
		"two campaigns":   {with(series(2023, 30, 0, 1), series(1823, 10, 0, 1)...), false, false},
		"a pause of days": {with(series(2023, 10, 0, 1), "2023-04-01"), false, false},
	} {
		_, notes, err := load("t,y\n"+strings.Join(c.dates, ",1\n")+",1\n", tabular.Options{}, tabular.Selection{})
		if said := fmt.Sprint(notes, err); (err != nil) != c.refused || strings.Contains(said, "line 5") != c.named || !c.named && notes != nil {
			t.Errorf("%s: %s", name, said)
		}
	}
}

func TestUnusualButValidCells(t *testing.T) {
	check(t, map[string]file{
		"truths":        {text: "k,y\nTRUE,yes\nTrue,YES\nfalse,No\nFALSE,no\n", want: "k>y|TRUE>'yes|TRUE>'yes|false>'No|false>'No"},
		"other labels":  {text: "k,y\nmW,1\nMW,2\n", want: "k>y|mW>1|MW>2", says: "differ only in case"},
		"half width":    {text: "k,y\nガス,1\nｶﾞｽ,2\n", want: "k>y|ガス>1|ガス>2"},
		"week 53":       {text: "t,y\n2020-W53,1\n2020W537,2\n2015-w53-5,3\n", want: "t>y|2020-12-28>1|2021-01-03>2|2016-01-01>3"},
		"no week 53":    {text: "t,y\n2021-W52,1\n2021-W53,2\n", says: `line 3, column "t": "2021-W53" is not a day that exists`},
		"lower case":    {text: "t,y\n2024-01-31t12:00:00z,1\n20240131t130000z,2\n", want: "t>y|2024-01-31T12:00:00Z>1|2024-01-31T13:00:00Z>2"},
		"quote in name": {text: "pipe 5\",pipe 6\"\n1,2\n", want: `pipe 5">pipe 6"|1>2`},
		"Go's numbers":  {text: "x,y\n1,1\n2,2\n3,0x10\n", says: "not a number"},
	})
}

func TestTooManyColumnsIsSaidWhateverTheSeparator(t *testing.T) {
	for _, separator := range []string{",", ";", "\t", " "} {
		row := strings.Repeat("1"+separator, 20000) + "1\n"
		check(t, map[string]file{separator: {text: strings.ReplaceAll(row, "1", "c") + row + row, says: "line 1 has more than the limit of 20000 columns"}})
	}
}
