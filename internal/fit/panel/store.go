package panel

import (
	"bytes"
	"compress/flate"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
)

// compressors are reused because each takes a megabyte.
var compressors = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed)
	return w
}}

// keep notes what a summary tells of a fit, and holds the rest as a file.
func (s *Series) keep(ctx context.Context, r *fit.Result) error {
	const recent = 12 // rows, which give the level
	order := frame.Ascending(r.Data.X[0])
	last := order[len(order)-1]
	s.Rows, s.First, s.Last = r.Rows, r.Data.X[0][order[0]], r.Data.X[0][last]
	s.Level, s.Surprise = stat.Mean(frame.Pick(r.Data.Y, order[max(0, len(order)-recent):]), nil), r.Surprise(ctx, last)
	s.Failure, s.Scores, s.Warnings = "", nil, r.Warnings
	summary, err := json.Marshal(r)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	w := compressors.Get().(*flate.Writer)
	defer compressors.Put(w)
	w.Reset(&file)
	err = errors.Join(r.Write(w, false, summary), w.Close())
	s.saved = bytes.Clone(file.Bytes())
	return err
}

// Open conditions the model of series i.
func (p *Panel) Open(ctx context.Context, i int) (*fit.Result, error) {
	const mostExpansion = 200 // so that a damaged file cannot exhaust the memory
	s := p.Series[i]
	if s.Failure != "" {
		return nil, errors.New(s.Failure)
	}
	fitted, summaries, err := model.Read(ctx, io.LimitReader(flate.NewReader(bytes.NewReader(s.saved)), mostExpansion*int64(len(s.saved))), cov.Known{})
	if err != nil {
		return nil, err
	}
	r := new(fit.Result)
	if err := json.Unmarshal(summaries[0], r); err != nil || len(fitted.Data.Columns) != len(p.Inputs)-p.Keys || fitted.Data.Classes != nil {
		return nil, modelfile.Damaged(errors.New("a series does not suit the others"))
	}
	if r.Posterior = fitted; !p.Staggered || s.First == s.Last {
		r.Timeline = p.Timeline
	}
	return r, nil
}

// savedPanel is the JSON of a panel's file.
type savedPanel struct {
	Inputs []model.SavedInput `json:"inputs"`
	*Panel
}

// Write writes the panel, with each series' file as a part.
func (p *Panel) Write(w io.Writer) error {
	parts := make([][]byte, len(p.Series))
	for i, s := range p.Series {
		parts[i] = s.saved
	}
	saved := savedPanel{Panel: p}
	for _, c := range p.Inputs {
		saved.Inputs = append(saved.Inputs, model.SaveInput(c))
	}
	return modelfile.WriteParts(w, saved, parts)
}

// Read reads what Write wrote.
func Read(r io.Reader) (*Panel, error) {
	p := new(Panel)
	saved := savedPanel{Panel: p}
	parts, err := modelfile.ReadParts(r, &saved)
	if err != nil {
		return nil, err
	}
	for _, c := range saved.Inputs {
		p.Inputs = append(p.Inputs, c.Column())
	}
	if len(parts) != len(p.Series) || p.Keys < 1 || p.Keys >= len(p.Inputs) || len(p.Timeline) == 0 ||
		slices.ContainsFunc(p.Series, func(s Series) bool { return len(s.Key) != p.Keys }) {
		return nil, modelfile.Damaged(errors.New("its series, keys and inputs do not agree"))
	}
	for i := range p.Series {
		p.Series[i].saved = parts[i]
	}
	return p, nil
}
