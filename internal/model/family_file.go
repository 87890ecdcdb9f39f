package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
	"github.com/ockham-gp/ockham/internal/obs"
)

// savedFamily is all that the model of a file with several targets has.
type savedFamily struct {
	Targets []savedModel `json:"targets"`
	Borrows []bool       `json:"borrows"`
	Kernels []string     `json:"kernels,omitempty"`
	// Saved is the target whose model was saved, and so is the one to load.
	Saved int `json:"saved"`
}

const numbersArray = "row_numbers"

func targetPrefix(t int) string { return fmt.Sprintf("target/%d/", t) }

func (f *Family) write(w io.Writer, target int, factors bool, summaries []json.RawMessage) error {
	saved, all := savedFamily{Borrows: f.Borrows, Saved: target}, modelfile.Arrays{}
	for t, alone := range f.Alone {
		own, arrays := alone.saved(summaries[t], factors)
		saved.Targets, arrays[numbersArray] = append(saved.Targets, own), f.Numbers[t]
		for name, values := range arrays {
			all[targetPrefix(t)+name] = values
		}
	}
	for _, k := range f.Kernels {
		saved.Kernels = append(saved.Kernels, k.String())
	}
	return modelfile.Write(w, map[string]savedFamily{"family": saved}, all)
}

func (s *savedFamily) load(ctx context.Context, all modelfile.Arrays, known cov.Known) (p *Posterior, summaries []json.RawMessage, err error) {
	unsound := modelfile.Damaged(errors.New("its targets do not suit each other"))
	if len(s.Borrows) != len(s.Targets) || s.Saved < 0 || s.Saved >= len(s.Targets) || slices.Contains(s.Borrows, true) != (len(s.Kernels) > 0) {
		return nil, nil, unsound
	}
	f := &Family{Borrows: s.Borrows}
	for t, saved := range s.Targets {
		arrays := modelfile.Arrays{}
		for name, values := range all {
			if own, ok := strings.CutPrefix(name, targetPrefix(t)); ok {
				arrays[own] = values
				delete(all, name)
			}
		}
		numbers := arrays[numbersArray]
		delete(arrays, numbersArray)
		alone, err := saved.posterior(ctx, arrays, known)
		if err != nil {
			return nil, nil, err
		}
		f.Alone, f.Numbers, summaries = append(f.Alone, alone), append(f.Numbers, numbers), append(summaries, saved.Summary)
		if len(numbers) != alone.Rows || !alone.Complete() || !frame.Finite(numbers...) || !slices.Equal(alone.Data.Names(), f.Alone[0].Data.Names()) ||
			len(s.Kernels) > 0 && (!obs.Adds(alone.Best().Likelihood) || alone.Data.Gaps != f.Alone[0].Data.Gaps) {
			return nil, nil, unsound
		}
	}
	if len(all) > 0 {
		return nil, nil, modelfile.Newer("it has an unknown array %q", slices.Min(slices.Collect(maps.Keys(all))))
	}
	for _, text := range s.Kernels {
		k, err := cov.Parse(text, known)
		if err != nil {
			return nil, nil, modelfile.Newer("its kernel cannot be read: %v", err)
		}
		if f.Kernels = append(f.Kernels, k); len(k.Operands(cov.SumName)) <= len(f.Alone) {
			return nil, nil, unsound
		}
	}
	if err := f.Condition(ctx); err != nil {
		return nil, nil, err
	}
	return f.Targets[s.Saved], summaries, nil
}
