package tabular_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// digest prints data as "x>y|1>2|3>4".
func digest(d dataset.Data) string {
	var names []string
	for _, c := range d.Inputs {
		names = append(names, c.Name)
	}
	out := strings.Join(names, " ") + ">" + d.Target
	rows, _ := d.X.Dims()
	for i := range rows {
		var cells []string
		for j, c := range d.Inputs {
			cells = append(cells, c.Format(d.X.At(i, j)))
		}
		if out += "|" + strings.Join(cells, " ") + ">"; d.Labels != nil {
			out += "'" + d.Labels[i]
		} else if d.Y != nil {
			out += fmt.Sprint(d.Y[i])
		}
	}
	return out
}

func load(text string, o tabular.Options, s tabular.Selection) (dataset.Data, []string, error) {
	t, err := tabular.Read(tabular.WithFlags(context.Background()), strings.NewReader(text), "f.csv", o)
	if err != nil {
		return dataset.Data{}, nil, err
	}
	return t.Data(s)
}

// A file must give the digest, if one is wanted, and else an error. Either the
// notes or the error must say the words.
type file struct {
	text, want, says string
	o                tabular.Options
	s                tabular.Selection
}

func check(t *testing.T, files map[string]file) {
	t.Helper()
	for name, f := range files {
		d, notes, err := load(f.text, f.o, f.s)
		got, said := "", strings.Join(notes, "\n")
		if err != nil {
			said = err.Error()
		} else {
			got = digest(d)
		}
		if got != f.want || !strings.Contains(said, f.says) {
			t.Errorf("%s: got %q, saying %q; want %q, saying %q", name, got, said, f.want, f.says)
		}
	}
}

func packed(text string) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func TestForms(t *testing.T) {
	const (
		body     = "1,2.5\n2,-3\n3,1200\n"
		rows     = "|1>2.5|2>-3|3>1200"
		clean    = "x>y" + rows
		nameless = "column1>column2" + rows
	)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("x,y\n" + body)
	check(t, map[string]file{
		"plain":            {text: "x,y\n" + body, want: clean},
		"line ends":        {text: "x,y\r1,2.5\r\n2,-3\n\n3,1200", want: clean},
		"byte-order mark":  {text: "\ufeffx,y\n" + body, want: clean},
		"UTF-16":           {text: utf16, want: clean},
		"Windows-1252":     {text: "\xb5,y\n" + body, want: "µ>y" + rows, says: "Windows-1252"},
		"gzip":             {text: packed("x,y\n" + body), want: clean},
		"decimal commas":   {text: "x;y\n1;2,5\n2;-3\n3;1.200,0\n", want: clean, says: "decimal mark"},
		"tabs":             {text: "x\ty\t\n1\t2.5\t\n2\t-3\t\n3\t1200\t\n", want: clean},
		"aligned":          {text: "  x     y\n  1   2.5\n  2    -3\n  3  1200\n", want: clean},
		"aligned phrases":  {text: "my x  my y\n1     2.5\n2     -3\n3     1200\n", want: "my x>my y" + rows},
		"Markdown":         {text: "| x | y |\n|---|---|\n| 1 | 2.5 |\n| 2 | -3 |\n| 3 | 1200 |\n", want: clean},
		"sep line":         {text: "sep=:\nx:y\n1:2.5\n2:-3\n3:1200\n", want: clean},
		"money":            {text: "x, y\n1, $2.50\n2, ($3)\n3, \"$1,200\"\n", want: clean, says: "unit $"},
		"units in cells":   {text: "x,y\n1 kg,2.5%\n2 kg,3-%\n3 kg,1 200 %\n", want: clean, says: "unit kg"},
		"title and footer": {text: "Sales, by year, in full\n\nx,y\n" + body + "\nSource: us, 2020\n", want: clean, says: "below the table"},
		"details":          {text: "Source,us\nx,y\n" + body + "Total,1199.5\n", want: clean, says: "above the table"},
		"full footer":      {text: "x,y\n" + body + "Source: us, 2020\n", want: clean, says: "below the table"},
		"units row":        {text: "x,y\ns,kg\n" + body, want: clean, says: "line 2"},
		"comments":         {text: "# by \"us\nx,y\n1,2.5\n#9,9\n2,-3\nx,y\n3,1200\n", want: clean, says: "2 comment lines"},
		"commented header": {text: "# x y\n1 2.5\n2 -3\n3 1200\n", want: clean},
		"index":            {text: ",x,y\n0,1,2.5\n1,2,-3\n2,3,1200\n", want: clean, says: "row number"},
		"R row names":      {text: "\"x\" \"y\"\n\"1\" 1 2.5\n\"2\" 2 -3\n\"3\" 3 1200\n", want: clean},
		"no header":        {text: body, want: nameless, says: "--header yes"},
		"title alone":      {text: "Some results\n\n" + body, want: nameless},
		"numbers as names": {text: "7,9\n" + body, o: tabular.Options{Header: "yes"}, want: "7>9" + rows},
		"years as names":   {text: "2019,2020\n" + body, want: "2019>2020" + rows, says: "--header no"},
		"skip":             {text: "Details,Values\nx,y\n" + body, o: tabular.Options{Skip: 1}, want: clean},
		"repeated name":    {text: "x,x\n" + body, want: "x>x_2" + rows},

		"two headers":     {text: "Details,Values\nleft,right\n" + body, says: "--skip 1"},
		"empty":           {text: " \n\n", says: "empty"},
		"header only":     {text: "x,y\n", says: "no rows"},
		"too many fields": {text: "x,y\n1,2,5\n2,3,5\n", says: "line 2 has 3 fields but the header on line 1 has 2"},
		"cut short":       {text: "x,y\n" + body + "4", says: "line 5 has 1 field"},
		"prose inside":    {text: "x,y\n1,2\nsensor changed\n2,3\n3,4\n", says: "line 3"},
		"open quote":      {text: "x,y\n1,2\n\"2,3\n3,4\n", says: "line 3 opens a quote"},
		"cut gzip":        {text: packed("x,y\n" + body)[:25], says: "gzip"},
		"old workbook":    {text: "\xd0\xcf\x11\xe0\xa1", says: ".xlsx"},
		"long line":       {text: strings.Repeat("1", 5<<20), says: "limit of 4 MiB"},
		"many columns":    {text: strings.Repeat("1,", 30000), o: tabular.Options{Separator: ","}, says: "limit of 20000 columns"},
		"gzip bomb":       {text: packed("x,y\n"+strings.Repeat("1,2\n", 1000)) + strings.Repeat(packed("#"+strings.Repeat("x", 1<<20)+"\n"), 70), says: "300 times"},
		"bad option":      {text: body, o: tabular.Options{Decimal: "x"}, says: "--decimal"},
	})
}

func TestColumns(t *testing.T) {
	check(t, map[string]file{
		"levels":        {text: "k,y\nb,1\na,2\nNone,3\nc,\n", want: "k>y|b>1|a>2|None>3", says: `3 levels: "None", "a", "b"`},
		"labels":        {text: "x,y\n1,a\n2, b\n", want: "x>y|1>'a|2>'b"},
		"classify":      {text: "x,y\n1,1\n2,1.0\n3,2\n", s: tabular.Selection{Classify: true}, want: "x>y|1>'1|2>'1|3>'2"},
		"categorical":   {text: "x,y\n01,1\n2b,2\n", s: tabular.Selection{Categorical: []string{"X"}}, want: "x>y|01>1|2b>2"},
		"by number":     {text: "a,b,c\n1,x1,3\n2,5,4\n", s: tabular.Selection{Target: " A", Inputs: []string{"3"}}, want: "c>a|3>1|4>2"},
		"identifier":    {text: "who,x,y\na,1,1\nb,2,2\nc,3,3\nd,4,4\ne,5,5\n", want: "x>y|1>1|2>2|3>3|4>4|5>5", says: "identifier"},
		"remarks":       {text: "x,y,Remarks\n1,2,ok\n3,4,ok\n", want: "x>y|1>2|3>4", says: "remarks"},
		"missing":       {text: "x;y\n1;NA\n#N/A;1\n2;-9,0\n3;4\n", o: tabular.Options{Missing: []string{"-9"}}, want: "x>y|3>4", says: "3 of 4 rows"},
		"thousands":     {text: "x,y\n1,\"1,234\"\n", want: "x>y|1>1234", says: "--decimal"},
		"mark from x":   {text: "x;y\n1,5;1.234\n", want: "x>y|1.5>1234", says: "--decimal"},
		"mark given":    {text: "x;y\n1;1,234\n", o: tabular.Options{Decimal: ","}, want: "x>y|1>1.234"},
		"mark in doubt": {text: "x;y\n1;1,234\n", says: "--decimal comma"},
		"both marks":    {text: "x;y\n1;1,5\n2;2,5\n3;3.5\n", says: `line 4, column "y": "3.5"`},
		"typo":          {text: "x,y\n1,1\n2,1.2.3\n3,3\n", says: `f.csv: line 3, column "y": "1.2.3" is not a number`},
		"typo first":    {text: "k,y\na,1x\nb,2\na,3\n", says: "line 2"},
		"word last":     {text: "x,y\n1,1\n2,2\nabout 3,3\n", says: "line 4"},
		"typo last":     {text: "k,y\na,1\nb,2\na,o\x1bops\n", says: `"o\x1bops"`},
		"infinite":      {text: "x,y\n1,1e999\n2,2\n", says: "infinite"},
		"two units":     {text: "x,y\n1,$1\n2,€2\n", says: "one unit"},
		"unknown":       {text: "x,price\n1,2\n", s: tabular.Selection{Target: "prise"}, says: `did you mean "price"`},
		"twice":         {text: "x,y\n1,2\n", s: tabular.Selection{Target: "y", Inputs: []string{"y"}}, says: "twice"},
		"noise":         {text: "x,y,sd\n1,2,-1\n", s: tabular.Selection{NoiseColumn: "sd"}, says: "negative"},
		"date last":     {text: "y,t\n5,2024-01-02\n", want: "t>y|2024-01-02>5", says: "-y"},
		"date target":   {text: "a,b,t\n1,5,2024-01-02\n", says: "holds dates"},
		"date and time": {text: "d;t;y\n13/03/2004;18.00.00;1\n13/03/2004;19.00.00;2\n", want: "d>y|2004-03-13T18:00:00>1|2004-03-13T19:00:00>2"},
		"time alone":    {text: "t,y\n6:30 pm,1\n", want: "t>y|18.5>1"},
	})
}

func TestDates(t *testing.T) {
	files := map[string]file{}
	for _, c := range [][4]string{ // cells, as printed, words said, format
		{"31/01/2024;1/2/2024", "2024-01-31;2024-02-01"},
		{"1/31/24 6:05 PM", "2024-01-31T18:05:00"},
		{"01.02.2024", "2024-02-01", "day first"},
		{"Wed, 31 Jan 2024;February 2nd, 2024;3-Mär-24", "2024-01-31;2024-02-02;2024-03-03"},
		{"Dec-99;Jan-00", "1999-12;2000-01", "1999 to 2000"},
		{"Jan-44;Jan-49", "1944-01;1949-01"},
		{"2023Q4;Q1 2024", "2023-Q4;2024-Q1"},
		{"2024M01;02/2024", "2024-01;2024-02"},
		{"2024-W01;2021-W01-3", "2024-01-01;2021-01-06"},
		{"20240131;20240229", "2024-01-31;2024-02-29"},
		{"1700;1701", "1700;1701"},
		{"45322.5", "2024-01-31T12:00:00", "", "excel"},
		{"1706702400", "2024-01-31T12:00:00", "", "unix"},
		{"2024-03-31T01:00+01:00;2024-03-31T03:00+02:00", "2024-03-31T02:00:00+02:00;2024-03-31T03:00:00+02:00"},
		{"2024-03-01T00:00+01:00;2024-04-01T00:00+02:00", "2024-03;2024-04"},
		{"2024-01-31T12:00:00.25Z", "2024-01-31T12:00:00.25Z"},
		{"11/01/2023;12/01/2023;01/01/2024", "2023-11;2023-12;2024-01", "month first"},
		{"01/02/2024", "2024-01-02", "", "%m/%d/%Y"},
		{"01/01/2024;02/01/2024;03/01/2024", "", "--date-format dmy"},
		{"24-01-15;23-02-16", "", "--date-format ymd"},
		{"2023-02-28;2023-02-30", "", `line 3, column "date": "2023-02-30"`},
		{"2023-02-28;2023-03-01;soon", "", "not a date"},
		{"2024-01-01 10:00+01:00;2024-01-01 11:00", "", "time zone"},
	} {
		f := file{text: "date\ty\n" + strings.ReplaceAll(c[0], ";", "\t1\n") + "\t1\n", says: c[2], o: tabular.Options{DateFormat: c[3]}}
		if c[1] != "" {
			f.want = "date>y|" + strings.ReplaceAll(c[1], ";", ">1|") + ">1"
		}
		files[c[0]] = f
	}
	check(t, files)
}

// The file spans several chunks of text and several blocks of cells.
func TestNumbersReadBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var cells []string
	for range 30000 {
		cells = append(cells, strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(12)-4), "feg"[random.IntN(3)], random.IntN(18)-1, 64))
	}
	tab, err := tabular.Read(t.Context(), strings.NewReader("x,y\r\n0,"+strings.Join(cells, "\r\n0,")), "f", tabular.Options{})
	if err != nil {
		t.Fatal(err)
	}
	d, _, err := tab.Data(tabular.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	for i, cell := range cells {
		if want, _ := strconv.ParseFloat(cell, 64); d.Y[i] != want || i%97 == 0 && tab.Cell(i, 1) != cell {
			t.Fatalf("row %d: read %s as %v, from cell %s", i, cell, d.Y[i], tab.Cell(i, 1))
		}
	}
}

func TestReadStopsWaitingWhenCancelled(t *testing.T) {
	silent, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(time.Millisecond, cancel)
	if _, err := tabular.Read(ctx, silent, "-", tabular.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"x,y\n1,2\n3,4\n", "T\n\nd;t;y\n13/03/04;18.00.00;1,5\nTotal;;2\n", "# a b\n1 \"x\ny\"\n2 z\n",
		",k,y\n0,a,$1\n1,b,(2)\n", "t\ty\n2024-01-31T10:00+01:00\t5%\nQ1 2024\tNA\n", "x\n1,5\n\n2\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		layout := tabular.Layout{Inputs: []dataset.Column{{Name: "x"}}}
		d, notes, err := load(text, tabular.Options{}, tabular.Selection{})
		if said := fmt.Sprint(notes, err); strings.ContainsAny(said, "\x00\x1b\r\n") {
			t.Errorf("a control character in %q", said)
		}
		if err == nil {
			layout.Inputs = d.Inputs
			rows, columns := d.X.Dims()
			for k := range rows * columns {
				if v := d.X.At(k/columns, k%columns); math.IsNaN(v) || math.IsInf(v, 0) {
					t.Errorf("X holds %v", v)
				}
			}
			if len(d.Y)+len(d.Labels) != rows {
				t.Errorf("%d rows, but targets %v %v", rows, d.Y, d.Labels)
			}
		}
		_, _, _ = stream(text, layout) // any error will do, but no panic
	})
}

func BenchmarkReadMillionRows(b *testing.B) {
	var text strings.Builder
	for i := range 1_000_000 {
		fmt.Fprintf(&text, "%d,%.6f\n", i, math.Sin(float64(i)))
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		if _, _, err := load(text.String(), tabular.Options{}, tabular.Selection{}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestDaysUnderAnotherNameAreNoted(t *testing.T) {
	for text, want := range map[string]bool{"x,y\n20200101,1\n20200201,2\n": true, "x,y\n20200101,1\n20201301,2\n": false} {
		_, notes, err := load(text, tabular.Options{}, tabular.Selection{})
		if got := strings.Contains(strings.Join(notes, "\n"), "look like dates"); err != nil || got != want {
			t.Errorf("%q: got %q, %v", text, notes, err)
		}
	}
}
