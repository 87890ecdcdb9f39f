package nuts

import "math"

const (
	targetAcceptance = 0.85
	firstWindow      = 6
	firstDepth       = 3
)

// warmUp learns the metric over windows of growing length, each from its own
// draws alone so that the approach to the typical set is forgotten. The last
// fifth of the iterations tunes the step size to the final metric.
func (c *sampler) warmUp(iterations int, progress func()) error {
	left := iterations - (iterations+4)/5
	// Under a poor metric, a full trajectory would crawl for a thousand steps
	// and teach no more than a short one.
	for size, depth := firstWindow, firstDepth; left >= firstWindow; size, depth = size*3/2, depth+1 {
		if left < size*5/2 {
			size = left
		}
		window, err := c.tuneStep(size, min(depth, maxDepth), progress)
		if err != nil {
			return err
		}
		c.metric = c.metric.refit(window)
		left, iterations = left-size, iterations-size
	}
	_, err := c.tuneStep(iterations, maxDepth, progress)
	return err
}

// tuneStep makes transitions, and returns their states, while dual averaging
// steers the step size to the target acceptance (Hoffman and Gelman 2014,
// algorithm 5). γ is twice theirs, because short windows need steadier steps.
func (c *sampler) tuneStep(iterations, depthLimit int, progress func()) ([]state, error) {
	const gamma, t0, kappa = 0.1, 10, 0.75
	if err := c.guessStep(); err != nil {
		return nil, err
	}
	centre := math.Log(c.step)
	var shortfall, average float64
	states := make([]state, iterations)
	for i := range states {
		t, err := c.transition(depthLimit)
		if err != nil {
			return nil, err
		}
		m := float64(i + 1)
		shortfall += (targetAcceptance - t.acceptance/float64(t.steps) - shortfall) / (m + t0)
		logStep := centre - math.Sqrt(m)/gamma*shortfall
		average += (logStep - average) * math.Pow(m, -kappa)
		c.step, states[i] = math.Exp(logStep), c.here
		progress()
	}
	c.step = math.Exp(average)
	return states, nil
}

// guessStep halves the step size from 1, the natural size under a good metric,
// until a single step would be accepted at least half the time.
func (c *sampler) guessStep() error {
	start := c.launch()
	for c.step = 1; c.step > 1e-15; c.step /= 2 {
		end, err := c.leapfrog(start, c.step)
		if err != nil || end.energy()-start.energy() < math.Ln2 {
			return err
		}
	}
	return nil
}
