package promise

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type listener struct {
	testing.TB
	said string
}

func (l *listener) Errorf(format string, args ...any) { l.said += fmt.Sprintf(format, args...) }

func TestCheckNoticesLossesAndAdditions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "record")
	if err := os.WriteFile(path, []byte("a\nb\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(recordVariable, "")
	for current, want := range map[string]string{"a": "gone or changed: b", "a b c": "record it:\nc", "b a": ""} {
		l := &listener{TB: t}
		if Check(l, path, strings.Fields(current)); !strings.HasSuffix(l.said, want) || want == "" && l.said != "" {
			t.Errorf("for %q it said %q, want %q", current, l.said, want)
		}
	}
}

const root = "../../.."

// publicPackages are the root and each library folder directly under it.
func publicPackages(t *testing.T) map[string][]*ast.File {
	top, _ := filepath.Glob(root + "/*.go")
	below, _ := filepath.Glob(root + "/*/*.go")
	packages := map[string][]*ast.File{}
	for _, path := range append(top, below...) {
		if strings.HasSuffix(path, "_test.go") || strings.Contains(filepath.ToSlash(path), "/distributed/") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		packages[file.Name.Name] = append(packages[file.Name.Name], file)
	}
	return packages
}

// typesOf leaves out the names of parameters, which callers never see.
func typesOf(fields *ast.FieldList) string {
	var list []string
	for i := 0; fields != nil && i < len(fields.List); i++ {
		for range max(1, len(fields.List[i].Names)) {
			list = append(list, types.ExprString(fields.List[i].Type))
		}
	}
	return strings.Join(list, ", ")
}

func typeLines(spec *ast.TypeSpec) []string {
	name, underlying := "type "+spec.Name.Name, types.ExprString(spec.Type)
	structure, isStruct := spec.Type.(*ast.StructType)
	methods, isInterface := spec.Type.(*ast.InterfaceType)
	switch {
	case isInterface && strings.Contains(underlying, "sealed"): // it can grow as a struct can
		return append(fieldLines(name, methods.Methods), name+" interface")
	case spec.Assign.IsValid():
		return []string{name + " = " + underlying}
	case strings.HasPrefix(underlying, "opaque."):
		return []string{name + " struct"}
	case !isStruct:
		return []string{name + " " + underlying}
	}
	return append(fieldLines(name, structure.Fields), name+" struct")
}

func fieldLines(name string, fields *ast.FieldList) (lines []string) {
	for _, field := range fields.List {
		kind := types.ExprString(field.Type)
		exported := ast.IsExported(strings.TrimPrefix(kind, "*"))
		if field.Tag != nil {
			kind += " " + field.Tag.Value
		}
		if field.Names == nil && exported {
			lines = append(lines, name+", embedded "+kind)
		}
		for _, fieldName := range field.Names {
			if fieldName.IsExported() {
				lines = append(lines, name+", "+fieldName.Name+" "+kind)
			}
		}
	}
	return lines
}

func valueLines(keyword token.Token, spec *ast.ValueSpec) (lines []string) {
	for i, name := range spec.Names {
		line := keyword.String() + " " + name.Name
		if spec.Type != nil {
			line += " " + types.ExprString(spec.Type)
		}
		if keyword == token.CONST && i < len(spec.Values) {
			line += " = " + types.ExprString(spec.Values[i])
		}
		if name.IsExported() {
			lines = append(lines, line)
		}
	}
	return lines
}

func declarationLines(declaration ast.Decl) (lines []string) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		if receiver := typesOf(d.Recv); d.Name.IsExported() && (receiver == "" || ast.IsExported(strings.TrimPrefix(receiver, "*"))) {
			name := strings.TrimPrefix(receiver+"."+d.Name.Name, ".")
			return []string{fmt.Sprintf("func %s(%s) (%s)", name, typesOf(d.Type.Params), typesOf(d.Type.Results))}
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			if s, ok := spec.(*ast.TypeSpec); ok && s.Name.IsExported() {
				lines = append(lines, typeLines(s)...)
			} else if s, ok := spec.(*ast.ValueSpec); ok {
				lines = append(lines, valueLines(d.Tok, s)...)
			}
		}
	}
	return lines
}

// The fields' tags make this the record of the command's JSON as well.
func TestTheGoAPIIsAsPromised(t *testing.T) {
	var current []string
	for name, files := range publicPackages(t) {
		for _, file := range files {
			for _, declaration := range file.Decls {
				for _, line := range declarationLines(declaration) {
					current = append(current, name+": "+line)
				}
			}
		}
	}
	Check(t, root+"/api/go.txt", current)
}
