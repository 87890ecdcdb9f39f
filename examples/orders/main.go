// Command orders writes the simulated export of orders that docs/stores.md forecasts.
//
//go:generate sh -c "go run . > orders.csv"
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// A store has so many orders on an ordinary day, from the day that it opens.
var stores = []struct {
	name  string
	rate  float64
	opens time.Time
}{
	{"Harbour", 2, firstOf(2022, 1)},
	{"Market", 1.4, firstOf(2022, 1)},
	{"Station", 1, firstOf(2022, 1)},
	{"Airport", 1.2, firstOf(2024, 5)},
}

func firstOf(year int, month time.Month) time.Time {
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

// The stores share a season that peaks in December, a growth of 8% a year, and the luck of each month.
func main() {
	const season, growth, luck, typicalAmount = 0.35, 0.08, 0.08, 60
	random, start := rand.New(rand.NewPCG(1, 1)), stores[0].opens
	var mood float64
	fmt.Println("date,store,amount")
	for date := start; date.Before(firstOf(2024, 10)); date = date.AddDate(0, 0, 1) {
		if date.Day() == 1 {
			mood = luck * random.NormFloat64()
		}
		years := date.Sub(start).Hours() / 24 / 365.25
		demand := math.Exp(season*math.Cos(2*math.Pi*(years+1.0/24)) + growth*years + mood)
		for _, store := range stores {
			// Exponential waits make a Poisson count.
			for wait := random.ExpFloat64(); wait < store.rate*demand && !date.Before(store.opens); wait += random.ExpFloat64() {
				fmt.Printf("%s,%s,%.2f\n", date.Format(time.DateOnly), store.name, typicalAmount*math.Exp(0.3*random.NormFloat64()))
			}
		}
	}
}
