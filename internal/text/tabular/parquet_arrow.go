package tabular

import (
	"encoding/base64"
	"strings"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"
)

// arrowType is what Parquet's own types cannot say about a column.
type arrowType struct {
	zone     string
	duration bool
}

// arrowTypes reads the Arrow schema that pandas and Polars store. The slots and
// the numbers of types are those of Arrow's Message.fbs and Schema.fbs.
func arrowTypes(file *parquet.File) map[string]arrowType {
	const timestamp, duration = 10, 18
	encoded, _ := file.Lookup("ARROW:schema")
	b, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(b) < 8 {
		return nil
	}
	if b = b[4:]; strings.HasPrefix(encoded, "/////") { // the length follows a marker, except in old files
		b = b[4:]
	}
	root := flatbuffers.Table{Bytes: b}
	table := func(at flatbuffers.UOffsetT) *flatbuffers.Table {
		return &flatbuffers.Table{Bytes: b, Pos: root.Indirect(at)}
	}
	slot := func(t *flatbuffers.Table, i flatbuffers.VOffsetT) flatbuffers.UOffsetT {
		return flatbuffers.UOffsetT(t.Offset(4 + 2*i))
	}
	child := func(t *flatbuffers.Table, i flatbuffers.VOffsetT) *flatbuffers.Table {
		return table(t.Pos + slot(t, i))
	}
	text := func(t *flatbuffers.Table, i flatbuffers.VOffsetT) string {
		if slot(t, i) == 0 {
			return ""
		}
		return t.String(t.Pos + slot(t, i))
	}
	types, schema := map[string]arrowType{}, child(table(0), 2)
	for i := range flatbuffers.UOffsetT(schema.VectorLen(slot(schema, 1))) {
		field := table(schema.Vector(slot(schema, 1)) + 4*i)
		switch field.GetByte(field.Pos + slot(field, 2)) {
		case timestamp:
			types[text(field, 0)] = arrowType{zone: text(child(field, 3), 1)}
		case duration:
			types[text(field, 0)] = arrowType{duration: true}
		}
	}
	return types
}
