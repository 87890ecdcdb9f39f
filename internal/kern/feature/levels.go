package feature

import "github.com/ockham-gp/ockham/internal/kern/frame"

// levels adds a feature for each name and one for all that training never saw, unless the
// basis has those of the columns already. It returns the first and the last.
func (b *builder) levels(source string, names []string, columns ...int) (first, last int, added bool) {
	if first, exists := b.levelled[key(columns...)]; exists {
		return first, first + len(names), false
	}
	first = len(b.Features)
	b.levelled[key(columns...)] = first
	for _, name := range names {
		b.add(name, Level)
	}
	last = b.add(source+" unseen", Unseen)
	for j := first; j <= last; j++ {
		b.Features[j].Source = source
	}
	return first, last, true
}

func levelNames(c frame.Column, suffix string) (names []string) {
	for _, level := range c.Levels {
		names = append(names, c.Name+"="+level+suffix)
	}
	return names
}

// LevelOf is the index of a code among count levels, or count for one never seen.
func LevelOf(code float64, count int) int {
	if code >= 0 && code < float64(count) {
		return int(code)
	}
	return count
}

// indicate is the step that gives each row a 1 in one of the features from first to last.
func indicate(first, last int, which func(x frame.Points, row int) int) step {
	return func(dst, x frame.Points) {
		for _, column := range dst[first : last+1] {
			clear(column)
		}
		for row := range x.Len() {
			dst[first+which(x, row)][row] = 1
		}
	}
}

// indicators adds the levels of a column, if it is a category.
func (b *builder) indicators(d int) {
	c := b.frame.Columns[d]
	if !c.IsCategory() {
		return
	}
	if first, last, added := b.levels(c.Name, levelNames(c, ""), d); added {
		b.steps = append(b.steps, indicate(first, last, func(x frame.Points, row int) int { return LevelOf(x[d][row], len(c.Levels)) }))
	}
}
