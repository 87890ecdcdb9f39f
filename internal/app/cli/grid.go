package cli

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/show"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/spelling"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// A grid is held whole, with its predictions.
const mostGridRows, mostGridCells = 1_000_000, 20_000_000

// readGrid returns every combination of the settings, with the last changing fastest, and
// the columns that echo them.
func readGrid(settings []string, p *ockham.Posterior) (data ockham.Data, echoed []show.Column, err error) {
	layout := inputLayout(p)
	columns := slices.Clone(layout.Inputs)
	if layout.SizeColumn != "" {
		columns = append(columns, dataset.Column{Name: layout.SizeColumn})
	}
	needed := len(columns)
	if layout.NoiseColumn != "" {
		columns = append(columns, dataset.Column{Name: layout.NoiseColumn})
	}
	var order []int
	axes, names, rows, most := make([][]float64, len(columns)), frame.Names(columns), 1, min(mostGridRows, mostGridCells/len(columns))
	for _, setting := range settings {
		d, text, err := splitSetting(setting, names)
		if err != nil {
			return data, nil, err
		}
		if axes[d] != nil {
			return data, nil, fmt.Errorf("%s is given twice; list its values once, as in %[1]s=1|2", names[d])
		}
		if axes[d], err = gridValues(columns[d], text); err != nil {
			return data, nil, fmt.Errorf("%s: %w", names[d], err)
		}
		if order, rows = append(order, d), rows*len(axes[d]); rows > most {
			return data, nil, fmt.Errorf("there would be more than %s rows; take fewer values, or predict from a file", words.Grouped(most))
		}
	}
	if absent := slices.DeleteFunc(frame.All(needed), func(d int) bool { return axes[d] != nil }); len(absent) > 0 {
		return data, nil, lackingInputs(p.Training(), columns, absent)
	}
	points, run := make(frame.Points, len(columns)), rows
	for _, d := range order {
		points[d], run = make([]float64, rows), run/len(axes[d])
		for i := range rows {
			points[d][i] = axes[d][i/run%len(axes[d])]
		}
		echoed = append(echoed, show.Inputs(columns[d:d+1], mat.NewVecDense(rows, points[d]))...)
	}
	if data.X = points[:len(layout.Inputs)].Matrix(); layout.SizeColumn != "" {
		data.Size = points[needed-1]
	}
	if layout.NoiseColumn != "" {
		data.NoiseSD = points[needed]
	}
	return data, echoed, nil
}

// lackingInputs spells out the flags that would hold the absent columns at their usual values.
func lackingInputs(training ockham.Data, columns []dataset.Column, absent []int) error {
	const mostSpelt = 20
	if len(absent) > mostSpelt {
		return fmt.Errorf("the model also needs %s and %d more inputs; predict from a file that has them all", columns[absent[0]].Name, len(absent)-1)
	}
	var flags []string
	for _, d := range absent {
		values := training.Size
		if d < len(training.Inputs) {
			values = mat.Col(nil, d, training.X)
		}
		flags = append(flags, "--grid "+shellQuoted(columns[d].Name+"="+usualText(columns[d], values)))
	}
	return fmt.Errorf("the model also needs %s; for usual values, add %s", words.List(frame.Pick(frame.Names(columns), absent)), strings.Join(flags, " "))
}

// usualText is the commonest level or the median, as gridItem reads it.
func usualText(c dataset.Column, values []float64) string {
	values = slices.DeleteFunc(slices.Sorted(slices.Values(values)), math.IsNaN)
	if len(values) == 0 {
		return "VALUE"
	}
	switch median := values[len(values)/2]; {
	case c.Levels != nil:
		return c.Levels[floats.MaxIdx(frame.Shares(values, len(c.Levels)))]
	case c.Calendar != nil:
		return strings.TrimSuffix(c.Calendar.Time(median).Format("2006-01-02T15:04:05"), "T00:00:00")
	default:
		return c.Format(median)
	}
}

var plainWord = regexp.MustCompile(`^[\pL\pN_=.:+-]+$`)

// shellQuoted quotes text that a shell would split or expand.
func shellQuoted(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// splitSetting finds the column that a setting starts with, whose name may hold an equals sign.
func splitSetting(setting string, names []string) (column int, values string, err error) {
	for end := len(setting); end >= 0; end = strings.LastIndex(setting[:end], "=") {
		if d := spelling.Find(setting[:end], names); d >= 0 {
			return d, strings.TrimSpace(strings.TrimPrefix(setting[end:], "=")), nil
		}
	}
	name, _, _ := strings.Cut(setting, "=")
	return 0, "", fmt.Errorf("the model has no input %q; %s", name, spelling.Hint(name, names))
}

func gridValues(c dataset.Column, text string) (values []float64, err error) {
	items := strings.Split(text, "|")
	if text == "" && c.Levels != nil {
		items = c.Levels
	} else if slices.Contains(c.Levels, text) {
		items = []string{text}
	}
	for _, item := range items {
		more, err := gridItem(c, strings.TrimSpace(item))
		if values = append(values, more...); err != nil || len(values) > mostGridRows {
			return values, err
		}
	}
	return values, nil
}

// gridItem reads one value, or a range.
func gridItem(c dataset.Column, text string) ([]float64, error) {
	if c.Levels != nil {
		level := slices.Index(c.Levels, text)
		if level < 0 {
			level = slices.IndexFunc(c.Levels, func(name string) bool { return strings.EqualFold(name, text) })
		}
		if level < 0 {
			return nil, fmt.Errorf("the category has no level %q; %s", text, spelling.Hint(text, c.Levels))
		}
		return []float64{float64(level)}, nil
	}
	if v, ok := gridValue(c, text); ok {
		return []float64{v}, nil
	}
	parts := strings.Split(text, ":")
	for cut, last := 1, len(parts)-1; cut < last; cut++ { // a time of day has colons of its own
		low, lowOK := gridValue(c, strings.Join(parts[:cut], ":"))
		high, highOK := gridValue(c, strings.Join(parts[cut:last], ":"))
		if lowOK && highOK {
			return gridRange(c, low, high, parts[last])
		}
	}
	if c.Calendar != nil {
		return nil, fmt.Errorf("cannot read %q; give a date such as 2024-03, 2024-03-31 or 2024-03-31T18:00, or FIRST:LAST:COUNT", text)
	}
	return nil, fmt.Errorf("cannot read %q; give a number such as 2.5, a list such as 1|2|5, or LOW:HIGH:COUNT such as 0:1:11", text)
}

func gridValue(c dataset.Column, text string) (float64, bool) {
	text = strings.TrimSpace(text)
	if calendar := c.Calendar; calendar != nil && calendar.Monthly { // whatever day its months fall on
		if month, err := time.Parse("2006-01", text); err == nil {
			return float64(12*(month.Year()-calendar.Origin.Year())+int(month.Month()-calendar.Origin.Month())) / 12, true
		}
	}
	v, err := parseEnd(strings.Replace(text, " ", "T", 1), c.Calendar)
	return printable(c, v), err == nil && frame.Finite(v)
}

func gridRange(c dataset.Column, low, high float64, text string) ([]float64, error) {
	count, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || count < 2 || count > mostGridRows {
		return nil, fmt.Errorf("a range ends in how many values it has, and %q is no count from 2 to %s", text, words.Grouped(mostGridRows))
	}
	// Rounding beside the ends' size prefers 0.3 to 0.30000000000000004, and 0 to 1e-17.
	values, decimals := make([]float64, count), 14-int(math.Floor(math.Log10(max(math.Abs(low), math.Abs(high), 1e-300))))
	for i := range values {
		v := low + (high-low)*float64(i)/float64(count-1)
		if c.Calendar == nil && decimals > 0 {
			v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'f', decimals, 64), 64)
		}
		values[i] = printable(c, v) + 0 // and not −0
	}
	values[0], values[count-1] = low, high
	return slices.Compact(values), nil
}

// printable moves a date to the nearest that its column can print, so that a row's prediction is for
// the date that it shows.
func printable(c dataset.Column, v float64) float64 {
	if c.Calendar == nil {
		return v
	}
	if perYear := map[string]float64{"year": 1, "quarter": 4, "month": 12}[c.Calendar.Precision]; perYear > 0 && c.Calendar.Monthly {
		return math.Round(v*perYear) / perYear
	}
	date := c.Calendar.Time(v).Round(time.Second)
	if !c.Calendar.Zoned && c.Calendar.Precision != "second" && c.Calendar.Precision != "microsecond" {
		date = date.Add(12 * time.Hour)
		date = time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, date.Location())
	}
	return c.Calendar.Years(date)
}
