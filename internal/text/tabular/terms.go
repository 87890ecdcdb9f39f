package tabular

import (
	"cmp"
	"context"
	"fmt"
)

// terms are the names by which messages call the options. They are chosen before a
// message is made, so that nothing has to search one, with the user's text in it.
type terms struct {
	separator, decimal, header, skip, sheet, dateFormat, missing string
	target, inputs, noiseColumn, classify, categorical           string
	// setting is the format of an option with its value.
	setting string
}

var (
	fields = &terms{
		"Options.Separator", "Options.Decimal", "Options.Header", "Options.Skip", "Options.Sheet", "Options.DateFormat", "Options.Missing",
		"Selection.Target", "Selection.Inputs", "Selection.NoiseColumn", "Selection.Classify", "Selection.Categorical", "%s = %#v",
	}
	commandFlags = &terms{
		"--separator", "--decimal", "--header", "--skip", "--sheet", "--date-format", "--missing",
		"-y", "-x", "--noise-column", "--classify", "--categorical", "%s %v",
	}
)

func (t *terms) set(option string, value any) string { return fmt.Sprintf(t.setting, option, value) }

type termsKey struct{}

// WithFlags makes the messages about any file opened under the context name the
// commands' flags, in place of the fields of package table.
func WithFlags(ctx context.Context) context.Context {
	return context.WithValue(ctx, termsKey{}, commandFlags)
}

func termsOf(ctx context.Context) *terms {
	t, _ := ctx.Value(termsKey{}).(*terms)
	return cmp.Or(t, fields)
}

// TargetOption is what messages about the table call Selection.Target.
func (t *Table) TargetOption() string { return t.option.target }
