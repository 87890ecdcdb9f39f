package figure

import (
	"cmp"
	"slices"

	"github.com/ockham-gp/ockham/internal/app/chart"
)

// Kind is a way to look at a model.
type Kind string

// The kinds. Those that judge predictions use rows that the model has not seen:
// Options.Test, or else the held-out rows, or else leave-one-out in closed form,
// which costs about one step of tuning. Failing all three they use the training
// rows, and say so.
const (
	// Auto, the default, is a curve for one input and a map for two. For more it
	// is Predicted, Relevance and Effects together.
	Auto Kind = "auto"
	// Curve is the prediction along one input, with its intervals and the data.
	Curve Kind = "curve"
	// Map is the mean and the uncertainty over two inputs, or a classifier's
	// probability contours and regions.
	Map Kind = "map"
	// Effects is a curve for each of the twelve inputs that matter most: the mean
	// prediction of the training rows when that input is set to each value.
	Effects Kind = "effects"
	// Relevance ranks the inputs.
	Relevance Kind = "relevance"
	// Predicted is predicted against observed values, or a confusion matrix.
	Predicted Kind = "predicted"
	// Residuals is the standardised errors against the prediction, against the
	// first input, and against normal quantiles.
	Residuals Kind = "residuals"
	// Calibration compares stated probabilities with how often they came true.
	Calibration Kind = "calibration"
	// Components is each additive part of a regression, such as trend and season.
	Components Kind = "components"
	// Draws is random functions from the posterior.
	Draws Kind = "draws"
	// Evidence is the log evidence over two hyperparameters. It costs from 250 to
	// 1,800 factorisations: the more rows, the fewer.
	Evidence Kind = "evidence"
	// Weights is the posterior of a linear model's weights.
	Weights Kind = "weights"
)

// Kinds lists every Kind.
func Kinds() []Kind { return apply(kinds(), func(k kind) Kind { return k.name }) }

type kind struct {
	name Kind
	draw func(*scene) (chart.Figure, error)
	// suits reports whether a model can be drawn in this way, and needs says why not.
	suits func(*scene) bool
	needs string
}

func kinds() []kind {
	always := func(*scene) bool { return true }
	return []kind{
		{Auto, (*scene).auto, always, ""},
		{Curve, (*scene).curve, always, ""},
		{Map, (*scene).plane, (*scene).hasPlane, "it needs two inputs that are numbers or dates"},
		{Effects, (*scene).effects, always, ""},
		{Relevance, (*scene).relevance, (*scene).hasRelevance, "this model does not rank its inputs"},
		{Predicted, tested((*scene).predicted), always, ""},
		{Residuals, tested((*scene).residuals), (*scene).isNumeric, "they need a numeric target"},
		{Calibration, tested((*scene).calibration), always, ""},
		{Components, (*scene).components, (*scene).hasComponents, "they belong to a regression with a kernel"},
		{Draws, (*scene).draws, (*scene).hasDraws, "they need one function with a posterior, of an input that is a number or a date"},
		{Evidence, (*scene).evidence, (*scene).hasEvidence, "it needs a Bayesian model with two hyperparameters that holds all its rows"},
		{Weights, (*scene).weights, (*scene).hasWeights, "they belong to a model with a basis"},
	}
}

// kindNamed takes a name that has been checked.
func kindNamed(name Kind) kind {
	return kinds()[slices.Index(Kinds(), cmp.Or(name, Auto))]
}

func (s *scene) suitableKinds() []string {
	var names []string
	for _, k := range kinds()[1:] {
		if k.suits(s) {
			names = append(names, string(k.name))
		}
	}
	return names
}

func (s *scene) auto() (chart.Figure, error) {
	switch {
	case len(s.shown) == 1:
		return s.curve()
	case len(s.shown) == 2 && s.hasPlane():
		return s.plane()
	case s.hasCurvesByLevel():
		return s.curvesByLevel()
	}
	return s.overview()
}
