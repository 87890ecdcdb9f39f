package tabular_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/ockham-gp/ockham/internal/text/tabular"
)

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	percent, _ := book.NewStyle(&excelize.Style{NumFmt: 9})
	code := `d"th" mmm`
	day, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
	_, err := book.NewSheet("Data")
	for cell, row := range map[string][]any{
		"A1": {"Report"}, "A3": {"day", "share", "y"},
		"A4": {45322, 0.125, 0.123456789012345}, "A5": {time.Date(2024, 2, 2, 0, 0, 0, 0, time.UTC), 0.5, 2}, "A6": {45325},
	} {
		err = errors.Join(err, book.SetSheetRow("Data", cell, &row))
	}
	var b bytes.Buffer
	if err := errors.Join(err, book.SetCellStyle("Data", "B4", "B5", percent), book.SetCellStyle("Data", "A4", "A6", day), book.Write(&b)); err != nil {
		t.Fatal(err)
	}
	const want = "day share>y|2024-01-31 12.5>0.123456789012345|2024-02-02 50>2"
	check(t, map[string]file{
		"first with data": {text: b.String(), want: want, says: "--sheet"},
		"by name":         {text: b.String(), o: tabular.Options{Sheet: "data"}, want: want, says: "1 of 3 rows"},
		"no such sheet":   {text: b.String(), o: tabular.Options{Sheet: "Dota"}, says: `did you mean "Data"`},
		"cut short":       {text: b.String()[:999], says: "damaged"},
	})
}

const (
	indexPart = "xl/workbook.xml"
	linksPart = "xl/_rels/workbook.xml.rels"
	sheetPart = "xl/sheet.xml"
	textsPart = "xl/texts.xml"
	stylePart = "xl/styles.xml"
)

// parts are those of a workbook, by name.
type parts map[string]string

// sheetOf makes a workbook from rows of cells parted by |. A cell is a number,
// text, or its own XML. Style 1 is the built-in day format.
func sheetOf(rows string, merged ...string) parts {
	var sheet strings.Builder
	for row := range strings.SplitSeq(rows, "\n") {
		sheet.WriteString("<row>")
		for cell := range strings.SplitSeq(row, "|") {
			switch {
			case strings.HasPrefix(cell, "<"):
			case strings.Trim(cell, "0123456789.-") == "":
				cell = "<c><v>" + cell + "</v></c>"
			default:
				cell = `<c t="inlineStr"><is><t>` + cell + "</t></is></c>"
			}
			sheet.WriteString(cell)
		}
		sheet.WriteString("</row>")
	}
	sheet.WriteString("</sheetData><mergeCells>")
	for _, cells := range merged {
		fmt.Fprintf(&sheet, "<mergeCell ref=%q/>", cells)
	}
	return parts{
		indexPart: `<workbook xmlns:r="r"><sheets><sheet name="Data" r:id="a"/></sheets></workbook>`,
		linksPart: `<Relationships><Relationship Id="a" Type="r/worksheet" Target="/xl/Sheet.xml"/>` +
			`<Relationship Id="b" Type="r/sharedStrings" Target="texts.xml"/><Relationship Id="c" Type="r/styles" Target="styles.xml"/></Relationships>`,
		sheetPart: "<worksheet><sheetData>" + sheet.String() + "</mergeCells></worksheet>",
		textsPart: `<sst><si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si><si><t>a_x000D_b_x005F_x0041_</t></si></sst>`,
		stylePart: `<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>`,
	}
}

func (p parts) with(name, content string) parts {
	p = maps.Clone(p)
	p[name] = content
	return p
}

func (p parts) without(name string) parts {
	p = maps.Clone(p)
	delete(p, name)
	return p
}

func (p parts) replace(name, old, with string) parts {
	return p.with(name, strings.Replace(p[name], old, with, 1))
}

// zipped leaves the parts uncompressed, so that a test can alter their bytes.
func (p parts) zipped() string {
	var b strings.Builder
	archive := zip.NewWriter(&b)
	for name, content := range p {
		w, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = io.WriteString(w, content)
	}
	_ = archive.Close()
	return b.String()
}

// cellsOf returns a workbook's table as sheetOf takes it, or else the error.
func cellsOf(t *testing.T, book string) string {
	table, err := tabular.Read(t.Context(), strings.NewReader(book), "f.xlsx", tabular.Options{})
	if err != nil {
		return err.Error()
	}
	text := strings.Join(table.Names(), "|")
	for i := range table.Rows() {
		row := table.Names()
		for j := range row {
			row[j] = table.Cell(i, j)
		}
		text += "\n" + strings.Join(row, "|")
	}
	return text
}

func TestDamagedWorkbook(t *testing.T) {
	sound := sheetOf(`x|day|y` + "\n" + `<c t="s"><v>0</v></c>|<c s="1"><v>45322</v></c>|1234` + "\n" + `<c t="s"><v>1</v></c>|<c s="1"><v>45323</v></c>|5`)
	if got, want := cellsOf(t, sound.zipped()), "x|day|y\n東京|2024-01-31 00:00:00|1234\na b_x0041_|2024-02-01 00:00:00|5"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
	edited := func(old, with string) string { return sound.replace(sheetPart, old, with).zipped() }
	books := map[string]string{
		"a changed digit":     strings.Replace(sound.zipped(), "<v>1234", "<v>1235", 1),
		"a changed text":      strings.Replace(sound.zipped(), "東", "西", 1),
		"a changed style":     strings.Replace(sound.zipped(), `numFmtId="14"`, `numFmtId="10"`, 1),
		"a control character": edited("1234", "12\x0134"),
		"a bare ampersand":    edited("day", "d&y"),
		"a wrong closing tag": edited("</row>", "</col>"),
		"no such text":        edited("<v>1</v>", "<v>2</v>"),
		"a word for a text":   edited("<v>1</v>", "<v>one</v>"),
		"no such style":       edited(`s="1"`, `s="2"`),
		"no such truth":       edited("<c><v>5", `<c t="b"><v>5`),
		"no such column":      edited("<c><v>5", `<c r="XFE3"><v>5`),
		"a cell twice":        edited("<c><v>5", `<c r="B3"><v>5`),
		"no such row":         edited("</row><row>", `</row><row r="1048577">`),
		"a row twice":         edited("</row><row>", `</row><row r="1">`),
		"no such range":       edited("<mergeCells>", `<mergeCells><mergeCell ref="A2:3"/>`),
		"overlapping ranges":  edited("<mergeCells>", `<mergeCells><mergeCell ref="A2:A3"/><mergeCell ref="A3:B3"/>`),
	}
	for name, content := range sound {
		for length := 0; length < len(content); length += 5 {
			books[fmt.Sprint(name, " cut at ", length)] = sound.with(name, content[:length]).zipped()
		}
		if name != indexPart {
			books["no "+name] = sound.without(name).zipped()
		}
	}
	for name, book := range books {
		if got := cellsOf(t, book); !strings.Contains(got, "damaged") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestMergedCells(t *testing.T) {
	for name, c := range map[string]struct{ rows, merged, want string }{
		"down":           {"k|y\na|1\n|2\nb|3\n|4\n|5", "A2:A3 A4:A5", "k|y\na|1\na|2\nb|3\nb|4\n|5"},
		"a block":        {"a|b|y\n1|2|3\n4||5\n|9|6", "A3:B4", "a|b|y\n1|2|3\n4|4|5\n4|4|6"},
		"a whole row":    {"x|y\n1|2\n3", "A3:B3", "x|y\n1|2\n3|3"},
		"past the table": {"x|y\n1|2\n3", "B2:XFD1048576", "x|y\n1|2\n3|2"},
		"a title":        {"Trial\n\nx|y\n1|2\n3|4", "A1:D2", "x|y\n1|2\n3|4"},
		"a year on top":  {"2024\n1|2\n3|4", "A1:B1", "column1|column2\n2024|\n1|2\n3|4"},
		"no header":      {"Trial\n1|2\n3|4", "A1:B1", "column1|column2\n1|2\n3|4"},
		"a footnote":     {"x|y\n1|2\n3|4\nProvisional", "A4:B4", "x|y\n1|2\n3|4"},
		"grouped names":  {"x|heat\n|low|high\n1|2|3\n4|5|6", "A1:A2 B1:C1", "x|low|high\n1|2|3\n4|5|6"},
		"tall rows":      {"x|y\n\n1|2\n\n3|4", "A1:A2 B1:B2 A3:A4 B3:B4", "x|y\n1|2\n3|4"},
		"a wide column":  {"x||y\n1||2\n3||4", "A1:B1 A2:B2 A3:B3", "x|column2|y\n1||2\n3||4"},
	} {
		if got := cellsOf(t, sheetOf(c.rows, strings.Fields(c.merged)...).zipped()); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNumberFormats(t *testing.T) {
	const noon, shown = "45322.5", "2024-01-31 12:00:00"
	for _, c := range []struct {
		ids          []int
		codes        []string
		stored, want string
		from1904     bool
	}{
		{ids: []int{14, 17, 22, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 81}, stored: noon, want: shown},
		{ids: []int{18, 19, 20, 21, 32, 33, 45, 47}, codes: []string{"h:mm", "hh:mm:ss.000", `[$-F400]h:mm:ss\ AM/PM`}, stored: noon, want: shown},
		{codes: []string{`yyyy"年"m"月"d"日";@`, `[$-411]ggge"年"`, `[$-404]e/m/d`, `m"月"`, `[DBNum1][$-804]m"月"d"日"`, `yyyy"년" m"월"`, "aaa", "bbbb"}, stored: noon, want: shown},
		{ids: []int{20, 32, 33, 34, 35, 46, 55, 56}, codes: []string{`h"時"mm"分"`, `上午/下午h"时"mm"分"`, `h"시" mm"분"`, "mm:ss.0"}, stored: "0.75", want: "18:00:00.000"},
		{ids: []int{20, 46}, codes: []string{"[h]:mm", "[mm]"}, stored: "1.25", want: "30:00:00.000"},
		{ids: []int{9, 10}, codes: []string{"0.0%;[Red]-0.0%"}, stored: "0.07", want: "7%"},
		{ids: []int{0, 4, 11, 44, 49}, codes: []string{"General", "G/標準", "0.00E+00", `0 "days"`, "0.0 mm", `0\%`, `[Red]General" h"`}, stored: noon, want: noon},
		{ids: []int{14, 20}, stored: "43860.5", from1904: true, want: shown},
		{ids: []int{14}, stored: "1", want: "1900-01-01 00:00:00"},
		{ids: []int{14}, stored: "-29", want: "1899-12-01 00:00:00"},
		{ids: []int{14, 20}, stored: "1e300", want: "1e300"},
	} {
		book := sheetOf("x|y\n1|"+`<c s="1"><v>`+c.stored+"</v></c>").replace(indexPart, "<sheets>", fmt.Sprintf(`<workbookPr date1904="%t"/><sheets>`, c.from1904))
		books := map[any]parts{}
		for _, id := range c.ids {
			books[id] = book.replace(stylePart, "14", fmt.Sprint(id))
		}
		for _, code := range c.codes { // which may take the place of a built-in format
			books[code] = book.replace(stylePart, "<cellXfs>", `<numFmts><numFmt numFmtId="14" formatCode='`+code+`'/></numFmts><cellXfs>`)
		}
		for format, book := range books {
			if got := cellsOf(t, book.zipped()); got != "x|y\n1|"+c.want {
				t.Errorf("%s as %v: got %q, want %s", c.stored, format, got, c.want)
			}
		}
	}
}

func TestKindsOfCell(t *testing.T) {
	const cure = `sheet "Data", cell AB3: the formula has no saved value; open the workbook in a spreadsheet`
	book := func(first, second string) parts { return sheetOf("x|y\n1|" + first + "\n2|" + second + "\n3|") }
	stale := func(p parts) string {
		return p.replace(indexPart, "</sheets>", `</sheets><calcPr fullCalcOnLoad="1"/>`).zipped()
	}
	formula := func(kind, value string) string { return `<c t="` + cmp.Or(kind, "n") + `"><f>A1</f>` + value + "</c>" }
	zero := formula("", "<v>0</v>")
	check(t, map[string]file{
		"booleans":           {text: book(`<c t="b"><v>1</v></c>`, formula("b", "<v>0</v>")).zipped(), want: "x>y|1>'TRUE|2>'FALSE"},
		"ISO dates":          {text: sheetOf("x|y\n" + `<c t="d"><v>2024-01-31T00:00:00</v></c>|1`).zipped(), want: "x>y|2024-01-31>1"},
		"computed":           {text: book(zero, zero).zipped(), want: "x>y|1>0|2>0"},
		"computed as empty":  {text: book("7", formula("str", "<v></v>")).zipped(), want: "x>y|1>7"},
		"computed as error":  {text: book("7", formula("e", "<v>#DIV/0!</v>")).zipped(), want: "x>y|1>7"},
		"computed, if stale": {text: stale(book(zero, formula("", "<v>7</v>"))), want: "x>y|1>0|2>7"},
		"as openpyxl writes": {text: book("7", `<c r="AB3"><f>A1</f><v/></c>`).zipped(), says: cure},
		"as excelize writes": {text: book("7", `<c r="AB3" t="str"><f>A1</f></c>`).zipped(), says: cure},
		"zero for no value":  {text: stale(book("7", `<c r="AB3"><f>A1</f><v>0</v></c>`)), says: cure},
	})
}

func TestSheetNames(t *testing.T) {
	const long = "Measurements from the second trial, 2024/25"
	book := sheetOf("x|y\n1|2").replace(indexPart, "Data", long)
	hidden := book.replace(indexPart, "<sheets>", `<sheets><sheet name="Old" state="hidden" r:id="d"/>`).
		replace(linksPart, "</", `<Relationship Id="d" Target="old.xml"/></`).with("xl/old.xml", sheetOf("x|y\n3|4")[sheetPart]).zipped()
	check(t, map[string]file{
		"long":            {text: book.zipped(), want: "x>y|1>2"},
		"long, and named": {text: hidden, o: tabular.Options{Sheet: long}, want: "x>y|1>2"},
		"hidden":          {text: hidden, want: "x>y|1>2", says: long},
		"hidden, chosen":  {text: hidden, o: tabular.Options{Sheet: "1"}, want: "x>y|3>4"},
	})
}

func TestWorkbookLimits(t *testing.T) {
	var vast strings.Builder
	archive := zip.NewWriter(&vast)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: indexPart, UncompressedSize64: 512<<20 + 1})
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	stray := sheetOf("x|y\n1|2").replace(sheetPart, "</sheetData>", `<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>`)
	check(t, map[string]file{
		"packed":       {text: "PK\x03\x04" + strings.Repeat(" ", 128<<20), says: "limit of 128 MiB"},
		"unpacked":     {text: vast.String(), says: "limit of 512 MiB"},
		"a stray cell": {text: stray.zipped(), says: "stray cells"},
	})
}

func FuzzSheet(f *testing.F) {
	f.Add(sheetOf("T\nx|y\n"+`<c r="A3" t="s"><v>0</v></c>|<c s="1"><f/><v>2</v></c>`+"\n|3", "A1:B1", "A3:A4")[sheetPart])
	f.Fuzz(func(t *testing.T, sheet string) {
		_, notes, err := load(sheetOf("").with(sheetPart, sheet).zipped(), tabular.Options{}, tabular.Selection{})
		if said := fmt.Sprint(notes, err); strings.ContainsAny(said, "\x00\x1b\r\n") {
			t.Errorf("a control character in %q", said)
		}
	})
}
