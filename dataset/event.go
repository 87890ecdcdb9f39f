package dataset

import "time"

// Event is an occasion that moves a series, such as a match, a sale or a strike. Events
// with the same name share one effect, which past ones teach and future ones get:
//
//	[]dataset.Event{{Name: "match", From: lastMarch}, {Name: "match", From: nextMarch}}
type Event struct {
	// Name is what a summary calls it: "the event" if left out.
	Name string `json:"name,omitzero"`
	// From and To are its first and last days, each as its own clock reads. Without
	// To it lasts one day.
	From time.Time `json:"from"`
	To   time.Time `json:"to,omitzero"`
}
