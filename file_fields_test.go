package ockham_test

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// opened is a model file, read by its documentation alone.
type opened struct {
	Parts  []int
	Model  any
	Arrays []struct{ Name string }
	series [][]byte // the file of each part that has one
}

func open(file []byte) (o opened) {
	lines := bytes.SplitN(file[:len(file)-crc32.Size], []byte("\n"), 3)
	if err := json.Unmarshal(lines[1], &o); err != nil {
		panic(err)
	}
	for _, size := range o.Parts {
		if size > 0 {
			o.series = append(o.series, must(io.ReadAll(flate.NewReader(bytes.NewReader(lines[2][:size])))))
		}
		lines[2] = lines[2][size:]
	}
	return o
}

// fields is a set of names, each as "parent field", or "array NAME".
type fields map[string]bool

var arrayNumbers = strings.NewReplacer("x/0", "x/D", "member/0", "member/K", "target/0", "target/T")

func (f fields) addFile(file []byte) {
	o := open(file)
	if o.Parts == nil {
		f.add("model", o.Model)
	} else {
		f.add("parts", o.Model)
	}
	for _, series := range o.series {
		f.addFile(series)
	}
	for _, array := range o.Arrays {
		name := arrayNumbers.Replace(regexp.MustCompile(`\d+`).ReplaceAllString(array.Name, "0"))
		if owner, _, isState := strings.Cut(name, "/state/"); isState {
			name = owner + "/state/NAME"
		}
		f["array "+strings.TrimPrefix(name, "target/T/")] = true
	}
}

func (f fields) add(parent string, value any) {
	switch value := value.(type) {
	case []any:
		for _, entry := range value {
			f.add(parent, entry)
		}
	case map[string]any:
		for name, inner := range value {
			switch f[parent+" "+name] = true; name {
			case "summary", "holdout", "update", "scores", "model": // api/go.txt has their fields
			case "parameters", "target_units", "spellings": // whose keys are data
			case "targets":
				f.add("model", inner)
			default:
				f.add(name, inner)
			}
		}
	}
}

func TestSavedFilesHaveEveryDocumentedFieldAndNoOther(t *testing.T) {
	saved, documented := fields{}, fields{}
	for _, path := range must(filepath.Glob(filepath.Join(secondFixtureFolder, "*.ockham"))) {
		saved.addFile(must(os.ReadFile(path)))
	}
	var parents []string
	for _, row := range regexp.MustCompile(`(?m)^\| (.*?) \|`).FindAllStringSubmatch(string(must(os.ReadFile("docs/model-file.md"))), -1) {
		names := regexp.MustCompile("`[^`]+`").FindAllString(row[1], -1)
		for i := range names {
			names[i] = strings.Trim(names[i], "`")
		}
		if row[1] == "Array" {
			parents, names = []string{"array"}, nil
		} else if strings.HasPrefix(row[1], "In ") {
			parents, names = names, nil
		}
		for _, name := range names {
			if !slices.ContainsFunc(parents, func(parent string) bool { return saved[parent+" "+name] }) {
				t.Errorf("no file has %s in %v; add a fixture that does", name, parents)
			}
			for _, parent := range parents {
				documented[parent+" "+name] = true
			}
		}
	}
	for field := range saved {
		if !documented[field] {
			t.Errorf("docs/model-file.md lacks %s", field)
		}
	}
}
