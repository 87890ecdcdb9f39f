package suggest_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/ockham-gp/ockham/suggest"
)

func ExampleMinimize() {
	loss := func(x []float64) float64 { return math.Cosh(math.Log10(x[0])+3) + math.Cosh((x[1]-4)/3) }
	x, _, err := suggest.Minimize(context.Background(), loss, 20, suggest.Options{Vary: []suggest.Range{
		{Name: "rate", Low: 1e-5, High: 1, Log: true},
		{Name: "layers", Low: 1, High: 12, Whole: true},
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("rate %.3f, %v layers\n", x[0], x[1])
	// Output: rate 0.001, 4 layers
}

// The largest box that two square metres of sheet will make, three trials at a time.
func ExampleStudy() {
	study, err := suggest.New(suggest.Options{
		Vary:  []suggest.Range{{Name: "side", Low: 0.1, High: 1}, {Name: "height", Low: 0.1, High: 1}},
		Goals: []suggest.Goal{suggest.Highest("volume"), suggest.AtMost("area", 2)},
	})
	if err != nil {
		log.Fatal(err)
	}
	for range 8 {
		advice, err := study.Ask(context.Background(), 3)
		if err != nil {
			log.Fatal(err)
		}
		for _, next := range advice.Next {
			side, height := next.X[0], next.X[1]
			if err := study.Tell(next.X, side*side*height, 2*side*side+4*side*height); err != nil {
				log.Fatal(err)
			}
		}
	}
	runs, best := study.Best()
	fmt.Printf("%.1f holds %.2f\n", runs.X[best[0]], runs.Y[best[0]][0])
	// Output: [0.6 0.6] holds 0.19
}
