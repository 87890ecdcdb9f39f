package linalg

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// microKernels are the names in package simd from which cubic work is built.
var microKernels = []string{"SubtractProduct", "SubtractDots", "SubtractColumns", "SolveLower", "SolveUpper", "Panels", "Sliver"}

// microKernelsIn lists those that a file uses, under whatever name it imports simd.
func microKernelsIn(file *ast.File) (used []string) {
	for _, spec := range file.Imports {
		if !strings.HasSuffix(spec.Path.Value, `/internal/num/simd"`) {
			continue
		}
		qualifier := "simd"
		if spec.Name != nil {
			qualifier = spec.Name.Name
		}
		if qualifier == "." {
			return microKernels
		}
		for node := range ast.Preorder(file) {
			if s, ok := node.(*ast.SelectorExpr); ok && slices.Contains(microKernels, s.Sel.Name) {
				if x, ok := s.X.(*ast.Ident); ok && x.Name == qualifier {
					used = append(used, s.Sel.Name)
				}
			}
		}
	}
	return used
}

func TestOnlyThisPackageReachesTheMicroKernels(t *testing.T) {
	root := filepath.Join("..", "..", "..")
	here := filepath.Join(root, "internal", "num", "linalg")
	var usedHere []string
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata"):
			return filepath.SkipDir
		case filepath.Ext(path) != ".go":
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		if used := microKernelsIn(file); filepath.Dir(path) == here {
			usedHere = append(usedHere, used...)
		} else if used != nil {
			t.Errorf("%s uses %v from simd; call package linalg, so that a back end can take the work over", path, used)
		}
		return nil
	}))
	for _, name := range microKernels {
		if !slices.Contains(usedHere, name) {
			t.Errorf("simd.%s was not found even here, so the list or the search is out of date", name)
		}
	}
}
