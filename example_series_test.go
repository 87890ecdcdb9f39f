package ockham_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"time"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
)

// dailySales are six weeks from a Monday: about 100 on a weekday, and 150 at the weekend.
func dailySales() (days []time.Time, sales []float64) {
	for i := range 42 {
		days = append(days, time.Date(2024, time.January, 1+i, 0, 0, 0, 0, time.UTC))
		sales = append(sales, float64(100+50*(i%7/5))+2*math.Sin(float64(i*i)))
	}
	return days, sales
}

func tens(v float64) float64 { return 10 * math.Round(v/10) }

// A service fits once, keeps the model, forecasts from any goroutine, and adds each new day.
func ExampleFitSeries() {
	ctx := context.Background()
	fitted, err := ockham.FitSeries(ctx, ockham.Model{}, dataset.Series(dailySales()), ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer // or use Save and Load
	if err := fitted.Write(&file); err != nil {
		log.Fatal(err)
	}
	model, err := ockham.Read(ctx, &file, ockham.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	yesterday := time.Date(2024, time.February, 12, 0, 0, 0, 0, time.UTC)
	if model, err = model.Update(ctx, dataset.Series([]time.Time{yesterday}, []float64{101})); err != nil {
		log.Fatal(err)
	}
	f, err := model.Forecast(ctx, 5, ockham.PredictOptions{Level: 0.8})
	if err != nil {
		log.Fatal(err)
	}
	for i := 3; i < 5; i++ { // the band is from f.Lower[i] to f.Upper[i]
		fmt.Println(f.Dates[i].Format("Mon 2 Jan"), "about", tens(f.Mean[i]))
	}
	// Output:
	// Fri 16 Feb about 100
	// Sat 17 Feb about 150
}

func ExamplePosterior_Totals() {
	ctx := context.Background()
	model, err := ockham.FitSeries(ctx, ockham.Model{}, dataset.Series(dailySales()), ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	horizon, err := model.Steps("2w")
	if err != nil {
		log.Fatal(err)
	}
	totals, err := model.Totals(ctx, horizon, "week", ockham.PredictOptions{Above: new(700.0)})
	if err != nil {
		log.Fatal(err)
	}
	for i, week := range totals.Periods {
		fmt.Printf("%s: %d days, over 700 with probability %.1f\n", week, totals.Steps[i], totals.Sums.Above[i])
	}
	// Output:
	// 2024-02-12: 7 days, over 700 with probability 1.0
	// 2024-02-19: 7 days, over 700 with probability 1.0
}

func ExampleFindAnomalies() {
	days, sales := dailySales()
	sales[16] = 150 // ordinary for a Saturday
	found, err := ockham.FindAnomalies(context.Background(), ockham.Model{}, dataset.Series(days, sales), ockham.Options{}, ockham.AnomalyOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range found.Rows {
		fmt.Println(days[row].Format("Mon 2 Jan"), "has", sales[row], "and not about", tens(found.Mean[row]))
	}
	// Output: Wed 17 Jan has 150 and not about 100
}

// The rows of all the series go in one Data, with a category to tell them apart.
func ExampleMany_Forecast() {
	ctx := context.Background()
	days, sales := dailySales()
	stores := slices.Repeat([]string{"north"}, len(days))
	for i := range len(days) {
		days, sales, stores = append(days, days[i]), append(sales, 2*sales[i]), append(stores, "south")
	}
	data := dataset.Series(days, sales)
	if err := data.AddCategory("store", stores); err != nil {
		log.Fatal(err)
	}
	many, err := ockham.FitMany(ctx, ockham.Model{}, data, []string{"store"}, ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	f, err := many.Forecast(ctx, 1, ockham.PredictOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for i, key := range f.Keys {
		fmt.Printf("%s on %s: about %.0f00\n", key[0], f.Dates[i].Format("Mon 2 Jan"), f.Mean[i]/100)
	}
	// Output:
	// north on Mon 12 Feb: about 100
	// south on Mon 12 Feb: about 200
}

func ExampleError() {
	days, sales := dailySales()
	sales[4] = math.Inf(1)
	_, err := ockham.FitSeries(context.Background(), ockham.Model{}, dataset.Series(days, sales), ockham.Options{})
	if e, ok := errors.AsType[ockham.Error](err); ok && errors.Is(e, ockham.ErrBadData) {
		fmt.Println(e.Place())
	}
	// Output: 5 y
}
