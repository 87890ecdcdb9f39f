package ockham

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/base/atomicfile"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
	"github.com/ockham-gp/ockham/kernel"
)

// Write writes the model, whole, in the format of docs/model-file.md. [Read]
// gives back a model whose predictions are the same to the last digit.
func (p *Posterior) Write(w io.Writer) error {
	var summaries []json.RawMessage
	for _, target := range p.Targets() {
		summary, err := json.Marshal(target.summary)
		if err != nil {
			return err
		}
		summaries = append(summaries, summary)
	}
	return model.Of(p).Write(w, p.withFactor, summaries...)
}

// WithFactor returns the same model, set to keep the exact engine's Cholesky factor in its
// file, or not to. For n rows that adds 4n² bytes, and spares the first prediction after each
// Load O(n³) time. It changes no digit, and does nothing under another engine. The choice
// lasts through [Load] and [Posterior.Update].
//
//	err := p.WithFactor(true).Save("model.ockham")
func (p *Posterior) WithFactor(keep bool) *Posterior {
	kept := *p
	kept.withFactor = keep
	return &kept
}

// Save writes the model to a file. If it fails, the path holds what it held
// before.
func (p *Posterior) Save(path string) error { return atomicfile.Write(path, p.Write) }

// LoadOptions supply what a file cannot hold: functions, such as those of your own
// that the model was fitted with.
type LoadOptions struct {
	Kernels []kernel.Definition
	Bases   []basis.Definition
	// Progress, if set, hears of the long calls of a [Many], as Options.Progress does.
	Progress func(Progress)
}

// Load reads a model from a file.
func Load(ctx context.Context, path string, options LoadOptions) (*Posterior, error) {
	return load(ctx, path, options, Read)
}

func load[T any](ctx context.Context, path string, options LoadOptions, read func(context.Context, io.Reader, LoadOptions) (*T, error)) (*T, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; check the model file's name", err)
	}
	defer file.Close()
	loaded, err := read(ctx, file, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return loaded, nil
}

// source keeps a reader's own error, which is no fault of the model.
type source struct {
	io.Reader
	err error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		s.err = cmp.Or(s.err, err)
	}
	return n, err
}

// Read reads what [Posterior.Write] wrote. A dense model factors its covariance
// matrix again, in O(n³) time, here or when it first needs to; but see [Posterior.WithFactor].
// It fails with [ErrDamaged] or [ErrNewerVersion],
// or if a definition in the options is absent or gives other values than it did.
func Read(ctx context.Context, r io.Reader, options LoadOptions) (*Posterior, error) {
	var known cov.Known
	for _, d := range options.Kernels {
		known.Kernels = append(known.Kernels, treeOf(kernel.Custom(d, kernel.Own{})).Custom)
	}
	for _, d := range options.Bases {
		known.Bases = append(known.Bases, specOf(basis.Custom(d)).Terms[0].Custom)
	}
	in := &source{Reader: r}
	fitted, summaries, err := model.Read(ctx, in, known)
	if err != nil {
		return nil, cmp.Or(in.err, failed(err))
	}
	withFactor := fitted.SavedFactor || fitted.Family != nil && slices.ContainsFunc(fitted.Family.Alone, func(p *model.Posterior) bool { return p.SavedFactor })
	return result(eachTarget(fitted, func(t int, fitted *model.Posterior) (*Posterior, error) {
		p := &Posterior{handle: model.Hold(fitted), withFactor: withFactor}
		if err := json.Unmarshal(summaries[t], &p.summary); err != nil {
			return nil, modelfile.Damaged(err)
		}
		p.summary.name(fitted)
		return p, nil
	}))
}
