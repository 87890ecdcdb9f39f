package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ockham-gp/ockham/table"
)

func TestEvents(t *testing.T) {
	for text, want := range map[string]string{
		"date,event\n2024-03-02,match\n2024-05-01, big  sale \n":        "match 03-02 03-02;big sale 05-01 05-01;",
		"2024-03-02,match\n2024-05-01,sale\n":                           "match 03-02 03-02;sale 05-01 05-01;",
		"date,event\n2024-03-02,match\n":                                "match 03-02 03-02;",
		"city;Holiday;ds\nRome;fair;23.03.2024\nRome;fair;01.05.2024\n": "fair 03-23 03-23;fair 05-01 05-01;",
		"date\n2024-03-02\n2024-05-01T23:30:00-05:00\n":                 " 03-02 03-02; 05-01 05-01;",
		"what,from,to\ncup,2024-06-14,2024-07-14\nmatch,2024-03-02,\n":  "cup 06-14 07-14;match 03-02 03-02;",
		"from,to,event\n2024-06-14,2024-06-13,cup\n":                    "before the event's start",
		"date,event\n2024-03-02,a\n,b\n2024-03-04,c\n":                  "line 3",
		"date,event\n2024-03-02,a\n2024-02-30,b\n":                      "not a day that exists",
		"date,event\n03/02/2024,a\n05/07/2024,b\n":                      "day first",
		"when,event\nsoon,a\nlater,b\n":                                 "0 columns of dates",
	} {
		file, err := table.Read(t.Context(), strings.NewReader(text), "events.csv", table.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		events, _, err := file.Events()
		for _, e := range events {
			fmt.Fprintf(&got, "%s %s %s;", e.Name, e.From.Format("01-02"), e.To.Format("01-02"))
		}
		if got.String() != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %q and %v, want %q", text, &got, err, want)
		}
	}
}
