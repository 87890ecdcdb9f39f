package ockham

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/mixture"
	"github.com/ockham-gp/ockham/internal/obs"
)

func (o *observations) checkCounts() error {
	const largest = 1e15
	if i := slices.IndexFunc(o.y, func(y float64) bool { return y < 0 || y > largest || y != math.Trunc(y) }); i >= 0 {
		return fmt.Errorf("row %d of %s is %g, and a count is a whole number from 0 to %g; correct it, or use the gaussian likelihood", i+1, o.target, o.y[i], largest)
	}
	return nil
}

// countDistribution is that of a count, given its log rate.
func countDistribution(latent mixture.Mixture) distribution { return obs.Counts(latent) }

// countWarnings checks the model at some training rows. Pearson's statistic, the
// mean of squared errors over predicted variances, is at most about 1 if the model
// is right. A mean far above every count is owed to the far tail of the rate.
func (p *Posterior) countWarnings(ctx context.Context) (warnings []string) {
	const mostRows, excessive = 500, 2
	rows := frame.Spaced(len(p.data.y), mostRows)
	means, variances := p.best().latent(ctx, p.data.X.Pick(rows))
	var dispersion, largestMean float64
	for k, i := range rows {
		mean, sd := obs.Counts{{Weight: 1, Mean: means[k], Variance: variances[k]}}.Moments()
		z := (p.data.y[i] - mean) / max(sd, 1e-3)
		dispersion, largestMean = dispersion+z*z/float64(len(rows)), max(largestMean, mean)
	}
	if dispersion > excessive {
		warnings = append(warnings, fmt.Sprintf("%s varies %.3g times as much as the model expects, so its intervals are too narrow; use a kernel with a white term, under the laplace or ep engine", p.data.target, dispersion))
	}
	if largestMean > 10*(1+slices.Max(p.data.y)) {
		warnings = append(warnings, fmt.Sprintf("the rate is so uncertain that a mean reaches %.3g, far above every count seen, as it can among many zeros; go by lower and upper, not by mean and sd", largestMean))
	}
	return warnings
}
