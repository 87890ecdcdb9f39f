package expr

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Limits on an expression, far above any that a person or a search writes.
const (
	MaxLength = 1 << 20
	MaxDepth  = 32
)

var numberPattern = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)

// datePattern matches the start of 2024-02, 2024-02-01, 2024-Q1, 1/2/2024 and the like.
var datePattern = regexp.MustCompile(`^(\d{4}[-/][QqWw]?\d|\d\d?[-/.]\d\d?[-/.]\d\d|\d{4}\.\d\d?\.\d)`)

const dateCure = "an expression cannot hold a date; write the time since the earliest training date, as in 2.5y, 18mo or 31d"

// Parse reads a whole expression.
func Parse(text string) (*Node, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the expression has %d characters and the limit is %d; shorten it", len(text), MaxLength)
	}
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the expression is empty; give a name or a number")
	}
	p := parser{source: text}
	node, err := p.sum()
	if err == nil && p.rest() != "" {
		return nil, p.errorf("expected +, * or the end")
	}
	return node, err
}

type parser struct {
	source        string
	offset, depth int
}

// rest skips white space and returns what is still to be read.
func (p *parser) rest() string {
	rest := strings.TrimLeftFunc(p.source[p.offset:], unicode.IsSpace)
	p.offset = len(p.source) - len(rest)
	return rest
}

func (p *parser) accept(symbol string) bool {
	found := strings.HasPrefix(p.rest(), symbol)
	if found {
		p.offset += len(symbol)
	}
	return found
}

func (p *parser) errorf(format string, args ...any) error {
	return errorAt(p.source, p.offset, fmt.Sprintf(format, args...))
}

func (p *parser) sum() (*Node, error) {
	if p.depth++; p.depth > MaxDepth {
		return nil, p.errorf("brackets nest more than %d deep; flatten the expression", MaxDepth)
	}
	defer func() { p.depth-- }()
	return p.chain(Sum, "+", func() (*Node, error) { return p.chain(Product, "*", p.atom) })
}

func (p *parser) chain(kind Kind, operator string, operand func() (*Node, error)) (*Node, error) {
	var items []*Node
	for more := true; more; more = p.accept(operator) {
		item, err := operand()
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if len(items) == 1 {
		return items[0], nil
	}
	return &Node{Kind: kind, Items: items, source: p.source, offset: items[0].offset}, nil
}

func (p *parser) atom() (*Node, error) {
	rest := p.rest()
	node := &Node{source: p.source, offset: p.offset}
	var err error
	switch {
	case p.accept("("):
		if node, err = p.sum(); err == nil && !p.accept(")") {
			err = p.errorf("a bracket is still open; add )")
		}
	case p.accept("["):
		node.Kind = List
		if node.Items, err = p.items("]"); err == nil && len(node.Items) == 0 {
			err = node.Errorf("the list is empty; fill it or leave the argument out")
		}
	case strings.HasPrefix(rest, `"`), strings.HasPrefix(rest, "'"):
		err = p.quoted(node, rest)
	case nameLength(rest) > 0:
		node.Text = rest[:nameLength(rest)]
		p.offset += len(node.Text)
		if p.accept("(") {
			node.Items, err = p.items(")")
		}
	default:
		err = p.number(node, rest)
	}
	return node, err
}

func (p *parser) number(node *Node, rest string) error {
	if datePattern.MatchString(rest) {
		return p.errorf("%s, or put a column's name in quotes", dateCure)
	}
	digits := numberPattern.FindString(rest)
	if digits == "" {
		return p.errorf("expected a name or a number")
	}
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return p.errorf("the number is too large; keep it under 1e308")
	}
	rest = rest[len(digits):]
	node.Kind, node.Value, node.Unit = Number, value, rest[:nameLength(rest)]
	node.Text = digits + node.Unit
	p.offset += len(node.Text)
	return nil
}

func (p *parser) quoted(node *Node, rest string) error {
	node.Kind = Quoted
	if rest[0] == '\'' {
		if text, _, closed := strings.Cut(rest[1:], "'"); closed {
			node.Text = text
			p.offset += len(text) + 2
			return nil
		}
	} else if prefix, err := strconv.QuotedPrefix(rest); err == nil {
		p.offset += len(prefix)
		node.Text, err = strconv.Unquote(prefix)
		return err
	}
	return p.errorf("a quote is still open; close it")
}

func (p *parser) items(closer string) ([]*Node, error) {
	var items []*Node
	for !p.accept(closer) {
		if p.rest() == "" {
			return nil, p.errorf("a bracket is still open; add %s", closer)
		}
		if len(items) > 0 && !p.accept(",") {
			return nil, p.errorf("expected a comma or %s", closer)
		}
		rest := p.rest()
		start := p.offset
		key := rest[:nameLength(rest)]
		if p.offset += len(key); key == "" || closer != ")" || !p.accept("=") {
			p.offset, key = start, ""
		}
		item, err := p.sum()
		if err != nil {
			return nil, err
		}
		item.Key, item.offset = key, start
		items = append(items, item)
	}
	return items, nil
}
