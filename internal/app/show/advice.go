package show

import (
	"slices"

	"github.com/ockham-gp/ockham/suggest"
)

// Advice has the columns of suggest, and what JSON carries beside them. The fields of a
// lone target have no prefix.
func Advice(a *suggest.Advice) (inputs, results []Column, extras []Extra) {
	settings := func(x []float64) map[string]any {
		values := map[string]any{}
		for d, input := range a.Runs.Inputs {
			if values[input.Name] = x[d]; input.Levels != nil {
				values[input.Name] = input.Format(x[d])
			}
		}
		return values
	}
	held := settings(a.Next[0].X)
	for d, r := range a.Ranges {
		if r.Low == r.High {
			continue
		}
		column := Computed(r.Name, func(row int) float64 { return a.Next[row].X[d] })
		if delete(held, r.Name); r.Levels != nil {
			column.Write = func(w RowWriter, row int) { w.Text(r.Levels[int(a.Next[row].X[d])]) }
		}
		inputs = append(inputs, column)
	}
	fields := func(all ...suggest.Suggestion) (names []string, values [][]float64) {
		for k, g := range a.Goals {
			prefix := g.Name + "_"
			if k == 0 && (len(a.Goals) == 1 || a.Goals[1].IsLimit()) {
				prefix = ""
			}
			if slices.IndexFunc(a.Goals, func(other suggest.Goal) bool { return other.Name == g.Name }) < k {
				continue
			}
			var mean, sd, lower, upper []float64
			for _, s := range all {
				if p, ok := s.Predicted[g.Name]; ok {
					mean, sd, lower, upper = append(mean, p.Mean), append(sd, p.SD), append(lower, p.Lower), append(upper, p.Upper)
				}
			}
			names, values = append(names, prefix+"mean", prefix+"sd", prefix+"lower", prefix+"upper"), append(values, mean, sd, lower, upper)
		}
		var chances []float64
		for i := 0; i < len(all) && all[i].Predicted != nil; i++ {
			chances = append(chances, all[i].Chance)
		}
		return append(names, "p_improve"), append(values, chances)
	}
	names, values := fields(a.Next...)
	for k, name := range names {
		results = append(results, Numbers(name, values[k]))
	}
	var optimum map[string]any
	if a.Optimum != nil {
		_, values = fields(*a.Optimum)
		optimum = map[string]any{"inputs": settings(a.Optimum.X)}
		for k, name := range names {
			if values[k] != nil {
				optimum[name] = values[k][0]
			}
		}
	}
	best := []any{}
	for _, i := range a.Best {
		measured := map[string]float64{}
		for k, name := range a.Runs.Measured {
			measured[name] = a.Runs.Y[i][k]
		}
		best = append(best, map[string]any{"line": a.Runs.Lines[i], "inputs": settings(a.Runs.X[i]), "measured": measured})
	}
	return inputs, results, []Extra{{"held", held}, {"best", best}, {"optimum", optimum}, {"reasons", a.Reasons}}
}
