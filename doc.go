// Package ockham does Bayesian regression, classification and forecasting with
// Gaussian processes and linear models.
//
// To predict, [Fit] takes a [Model], whose zero value chooses itself, and [Data] in whatever
// units it came in, with its gaps and categories. It returns a [Posterior], which
// predicts with error bars, is immutable, and is safe to share between goroutines:
//
//	posterior, err := ockham.Fit(ctx, ockham.Model{}, ockham.Data{X: x, Y: y}, ockham.Options{})
//	prediction, err := posterior.Predict(ctx, xNew, ockham.PredictOptions{})
//
// To forecast, [FitSeries] finds a trend and seasons in dates and values, and [FitMany]
// does so for each of many series:
//
//	posterior, err := ockham.FitSeries(ctx, ockham.Model{}, dataset.Series(days, sales), ockham.Options{})
//	forecast, err := posterior.Forecast(ctx, 30, ockham.PredictOptions{}) // Dates, Mean, Lower, Upper
//
// To suggest what to try next, use package [github.com/ockham-gp/ockham/suggest].
//
// Package dataset builds Data from slices, and package table reads it from files. Matrices
// are gonum's, with a row per observation. Packages kernel and basis build the parts of a
// Model, and package figure draws results. The same seed gives the same digits on any
// number of cores.
//
// # Contents
//
//   - Describing: [Data], [Model], [Engine] and [Options].
//   - Fitting: [Fit], [FitSeries], [FitMany], [Compare], [RegularizationPath], and
//     [Sums] for data in parts.
//   - Predicting: [Posterior.PredictData], and Predict, PredictOne, Forecast, Totals,
//     Joint, Draw and Slopes.
//   - Understanding: [Summary], [FindAnomalies], and the Posterior's Effects, Weights,
//     Components and Surface.
//   - Judging: [Posterior.Score], [CrossValidate] and [Backtest].
//   - Keeping: [Posterior.Save], [Load], [LoadMany] and [Posterior.Update].
//   - Failing: [Error], and the kinds such as [ErrBadData].
package ockham
