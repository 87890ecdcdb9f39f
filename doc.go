// Package ockham does Bayesian regression, classification and forecasting with
// Gaussian processes and linear models.
//
// [Fit] takes a [Model], whose zero value chooses itself from the data, and [Data]
// in whatever units it came in. It returns a [Posterior], which predicts with
// error bars, is immutable, and is safe to share between goroutines:
//
//	posterior, err := ockham.Fit(ctx, ockham.Model{}, ockham.Data{X: x, Y: y}, ockham.Options{})
//	prediction, err := posterior.Predict(ctx, xNew, ockham.PredictOptions{})
//
// For a time series, use [FitSeries] and [Posterior.Forecast], and for many, [FitMany].
//
// Matrices are gonum's, with a row per observation. Package table reads Data
// from files, and packages kernel and basis build the parts of a Model. The
// same seed gives the same digits on any number of cores.
//
// # Contents
//
//   - Describing: [Data], [Model], [Engine] and [Options].
//   - Fitting: [Fit], [FitSeries], [FitMany], [Compare], [RegularizationPath], and
//     [Sums] for data in parts.
//   - Predicting: [Posterior.PredictData], and Predict, PredictOne, Forecast, Joint,
//     Draw and Slopes.
//   - Understanding: [Summary], and the Posterior's Effects, Weights, Components and
//     Surface.
//   - Judging: [Posterior.Score], [CrossValidate] and [Backtest].
//   - Keeping: [Posterior.Save], [Load] and [Posterior.Update].
//   - Failing: [Error], and the kinds such as [ErrBadData].
package ockham
