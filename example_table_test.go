package ockham_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/ockham-gp/ockham"
)

// Named columns may be numbers or categories, have gaps, and come in another order later.
func ExamplePosterior_PredictData() {
	ctx := context.Background()
	var area []float64
	var district []string
	flats := ockham.Data{Target: "rent"}
	for i := range 30 {
		area, district = append(area, float64(40+2*i)), append(district, []string{"east", "west"}[i%2])
		flats.Y = append(flats.Y, 10*area[i]+float64(200*(i%2))+5*math.Sin(float64(i*i)))
	}
	area[7], district[12] = math.NaN(), ""
	if err := errors.Join(flats.AddNumbers("area", area), flats.AddCategory("district", district)); err != nil {
		log.Fatal(err)
	}
	model, err := ockham.Fit(ctx, ockham.Model{}, flats, ockham.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var offers ockham.Data
	if err := errors.Join(offers.AddCategory("district", []string{"west", "west"}), offers.AddNumbers("area", []float64{70, math.NaN()})); err != nil {
		log.Fatal(err)
	}
	p, err := model.PredictData(ctx, offers, ockham.PredictOptions{})
	if err != nil {
		log.Fatal(err)
	}
	effects, err := model.Effects(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("about %.0f00; less sure without the area: %t\n", p.Mean[0]/100, p.SD[1] > p.SD[0])
	fmt.Println(effects[0].Term, "matters most")
	// Output:
	// about 900; less sure without the area: true
	// area matters most
}
