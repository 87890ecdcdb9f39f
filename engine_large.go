package ockham

import (
	"fmt"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/inducing"
	"github.com/ockham-gp/ockham/internal/engine/sparse"
	"github.com/ockham-gp/ockham/internal/engine/statespace"
	"github.com/ockham-gp/ockham/internal/engine/vecchia"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

// The engines whose time is linear in the rows.
const (
	// EngineStateSpace is exact on one input, for any sums and products of Matérn,
	// periodic, constant, linear, polynomial, white and change-point kernels.
	EngineStateSpace Engine = "statespace"
	// EngineSparse is Sparse(512).
	EngineSparse Engine = "sparse"
	// EngineVecchia is Vecchia(30).
	EngineVecchia Engine = "vecchia"
)

// Sparse is the variational approximation on so many inducing points. It suits
// smooth functions, at O(inducing²) time a row and no memory for the rows.
func Sparse(inducing int) Engine {
	return Engine(fmt.Sprintf("%s(inducing=%d)", EngineSparse, inducing))
}

// Vecchia conditions each row on so many of its nearest neighbours, and a
// prediction on up to five times as many. It suits rough and spatial data, at
// O(neighbors³) time a row.
func Vecchia(neighbors int) Engine {
	return Engine(fmt.Sprintf("%s(neighbors=%d)", EngineVecchia, neighbors))
}

func scalableEngines() []engineKind {
	gaussian := []Likelihood{Gaussian}
	return []engineKind{
		{name: string(EngineStateSpace), likelihoods: gaussian, build: buildStateSpace},
		{name: string(EngineSparse), likelihoods: gaussian, arguments: []string{"inducing"}, build: buildSparse},
		{name: string(EngineVecchia), likelihoods: gaussian, arguments: []string{"neighbors"}, build: buildVecchia},
	}
}

func buildStateSpace(_ map[string]*expr.Node, s engineSetting) (engine.Engine, error) {
	_, err := statespace.Size(s.kernel.At(param.Starts(s.kernel.Slots)))
	return statespace.Engine{}, err
}

func buildSparse(arguments map[string]*expr.Node, _ engineSetting) (engine.Engine, error) {
	count, err := countArgument(arguments["inducing"], inducing.DefaultCount)
	return sparse.Engine{Inducing: count}, err
}

func buildVecchia(arguments map[string]*expr.Node, _ engineSetting) (engine.Engine, error) {
	count, err := countArgument(arguments["neighbors"], vecchia.DefaultNeighbors)
	return vecchia.Engine{Neighbors: count}, err
}

// countArgument reads an engine's size, which may be left out.
func countArgument(node *expr.Node, usual int) (int, error) {
	if node == nil {
		return usual, nil
	}
	count, err := node.Int(1, 100_000)
	if err != nil {
		return 0, fmt.Errorf("engine: %w", err)
	}
	return count, nil
}
