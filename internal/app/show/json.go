package show

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
)

type jsonRows struct {
	out        *bufio.Writer // keeps its first error for Flush
	keys       []string
	rows, cell int
	after      []Extra
}

func newJSONRows(w io.Writer, names []string) *jsonRows {
	j := &jsonRows{out: bufio.NewWriter(w)}
	for _, name := range names {
		j.keys = append(j.keys, jsonString(name))
	}
	fmt.Fprint(j.out, `{"rows": [`)
	return j
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return plainJSON(string(encoded))
}

func (j *jsonRows) value(encoded string) {
	lead := ", "
	if j.cell == 0 {
		if lead = ",\n  {"; j.rows == 0 {
			lead = lead[1:]
		}
	}
	fmt.Fprint(j.out, lead, j.keys[j.cell], ": ", encoded)
	j.cell++
}

func (j *jsonRows) Text(text string) { j.value(jsonString(text)) }

func (j *jsonRows) Number(v float64) { j.value(strconv.FormatFloat(v, 'g', -1, 64)) }

func (j *jsonRows) Empty() { j.value("null") }

func (j *jsonRows) EndRow() {
	fmt.Fprint(j.out, "}")
	j.rows, j.cell = j.rows+1, 0
}

// Flush ends the object.
func (j *jsonRows) Flush() error {
	fmt.Fprint(j.out, "\n]")
	for _, field := range j.after {
		var encoded strings.Builder
		if err := writeJSON(&encoded, field.Value); err != nil {
			return err
		}
		fmt.Fprint(j.out, ",\n", jsonString(field.Name), ": ", strings.TrimSpace(encoded.String()))
	}
	fmt.Fprint(j.out, "}\n")
	return j.out.Flush()
}
