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
	use
}

func kinds() []kind {
	always := func(*scene) bool { return true }
	along := func(inputs int) use { return use{inputs: inputs, ends: inputs, level: true, horizon: true, test: true} }
	return []kind{
		{Auto, (*scene).auto, always, "", along(mostInputs)},
		{Curve, (*scene).curve, always, "", along(1)},
		{Map, (*scene).plane, (*scene).hasPlane, "it needs two inputs that are numbers or dates, other than the time of a series", use{inputs: 2, ends: 2, test: true}},
		{Effects, (*scene).effects, always, "", along(mostInputs)},
		{Relevance, (*scene).relevance, (*scene).hasRelevance, "this model does not rank its inputs", use{}},
		{Predicted, tested((*scene).predicted), always, "", use{test: true}},
		{Residuals, tested((*scene).residuals), (*scene).isNumeric, "they need a numeric target", use{inputs: 1, test: true}},
		{Calibration, tested((*scene).calibration), always, "", use{test: true}},
		{Components, (*scene).components, (*scene).hasComponents, "they need a measured target, fitted alone, with a kernel whose terms the engine can separate", along(mostInputs)},
		{Draws, (*scene).draws, (*scene).hasDraws, "they need one function with a posterior, of an input that is a number or a date",
			use{inputs: 2, ends: 2, level: true, horizon: true, test: true, random: true}},
		{Evidence, (*scene).evidence, (*scene).hasEvidence, "it needs a Bayesian model of one target, with two hyperparameters, that holds all its rows", use{inputs: 1, parameters: true}},
		{Weights, (*scene).weights, (*scene).hasWeights, "they belong to a model with a basis", use{ends: 2, level: true, parameters: true}},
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
	case len(s.shown) == 1 || s.Inputs == nil && s.hasDrivers():
		return s.curve()
	case len(s.shown) == 2 && s.hasPlane():
		return s.plane()
	case s.hasCurvesByLevel():
		return s.curvesByLevel()
	}
	return s.overview()
}
