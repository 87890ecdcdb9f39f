// Package data embeds the public data sets that the examples and the demo
// use. README.md in this folder credits them. It is no part of the promised API.
package data

import (
	"context"
	"embed"
	"io/fs"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/table"
)

//go:embed *.csv
var files embed.FS

// Open opens a data set, such as "co2.csv".
func Open(name string) (fs.File, error) { return files.Open(name) }

// Load reads the chosen columns of a data set.
func Load(ctx context.Context, name string, columns table.Selection) (dataset.Data, error) {
	file, err := files.Open(name)
	if err != nil {
		return dataset.Data{}, err
	}
	defer file.Close()
	t, err := table.Read(ctx, file, name, table.Options{})
	if err != nil {
		return dataset.Data{}, err
	}
	rows, _, err := t.Data(columns)
	return rows, err
}
