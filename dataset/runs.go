package dataset

// Runs are experiments, finished or not, from which package suggest chooses the next.
// Package table builds them from a file. There may be none.
type Runs struct {
	// X has a row for each run, with a value for each of the Inputs.
	Inputs []Column
	X      [][]float64
	// Y has a row for each run, with a value for each of the Measured columns. NaN is not
	// known yet, and an infinity of either sign marks a run that failed.
	Measured []string
	Y        [][]float64
	// Lines, if set, has each run's line in its file, for messages.
	Lines []int
}
