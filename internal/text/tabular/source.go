package tabular

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ockham-gp/ockham/internal/base/fault"
)

// The limits on input. docs/reference.md states them.
const (
	maxTableBytes = 4 << 30 // of text held whole, after unpacking; a stream has no limit
	maxRows       = 100_000_000
	maxColumns    = 20_000
	maxLineBytes  = 4 << 20
	// Past freeUnpacking bytes, gzip may expand by maxExpansion at most. Tables
	// of measurements expand 3 to 30 times.
	freeUnpacking = 64 << 20
	maxExpansion  = 300
)

// foreignFormats maps the first bytes of files that people mistake for tables
// to what they are and the cure.
var foreignFormats = map[string]string{
	"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected workbook; save it as .xlsx with no password, or as CSV",
	"PARE\x1c":         "encrypted Parquet; save it with no encryption",
	"%PDF-":            "a PDF document; export its table as CSV",
	"SQLite format":    "an SQLite database; export a table as CSV",
	"BZh91AY":          "packed with bzip2; unpack it first",
	"\xfd7zXZ":         "packed with xz; unpack it first",
	"\x28\xb5\x2f\xfd": "packed with zstd; unpack it first",
	"<!DOCTYPE":        "a web page, as a failed download leaves; fetch the table as CSV",
	"<!doctype":        "a web page, as a failed download leaves; fetch the table as CSV",
	"<html":            "a web page, as a failed download leaves; fetch the table as CSV",
	"<?xml":            "XML; export it as CSV",
	`{"`:               "JSON; export it as CSV",
	"[{":               "JSON; export it as CSV",
	"{\n":              "JSON; export it as CSV",
	"[\n":              "JSON; export it as CSV",
}

// open unpacks r, tells its format, and works out its form.
func (in *rows) open(ctx context.Context, r io.Reader, s settings, expected []string) error {
	packed := newContextReader(ctx, r)
	content := bufio.NewReader(packed)
	start, err := peek(content)
	if err == nil && isGzip(start) {
		g := &gzipReader{members: content, packed: packed}
		content, r = bufio.NewReader(g), g
		start, err = peek(content)
	}
	switch {
	case err != nil:
		return err
	case s.sheet != "" && !isWorkbook(start):
		return fault.Model("%s is for .xlsx workbooks, and this is not one; leave it out", s.option.sheet)
	case isParquet(start):
		return in.openParquet(ctx, r, content, s)
	}
	text, err := openText(ctx, content, start, &s, &in.notes)
	if err == nil {
		in.lines = &lines{ctx: ctx, r: text}
		in.form, err = newForm(in.lines, s, expected, &in.notes)
	}
	return err
}

// openText decodes what begins with start. A workbook becomes CSV, which sets s.separator.
func openText(ctx context.Context, in io.Reader, start string, s *settings, n *notes) (io.Reader, error) {
	if isWorkbook(start) {
		s.separator = ','
		return openWorkbook(ctx, in, s.sheet, n)
	}
	for magic, what := range foreignFormats {
		if strings.HasPrefix(start, magic) {
			return nil, errors.New("the file is " + what)
		}
	}
	if !isUTF16(start) && looksBinary(start) || strings.HasPrefix(start, "\xff\xfe\x00\x00") {
		return nil, errors.New("the file is not text in UTF-8, Windows-1252 or UTF-16 with a byte-order mark; save it as UTF-8 CSV")
	}
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop)), nil
}

func isGzip(start string) bool     { return strings.HasPrefix(start, "\x1f\x8b") }
func isWorkbook(start string) bool { return strings.HasPrefix(start, "PK\x03\x04") }

func isUTF16(start string) bool {
	return strings.HasPrefix(start, "\xff\xfe") || strings.HasPrefix(start, "\xfe\xff")
}

// peek returns the first bytes of the input without consuming them.
func peek(in *bufio.Reader) (string, error) {
	start, err := in.Peek(1024)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(start), err
}

// looksBinary allows the odd control character that exports leave in text.
func looksBinary(start string) bool {
	controls := 0
	for _, b := range []byte(start) {
		if b < ' ' && !strings.ContainsRune("\t\n\r\f\x1a\x1b", rune(b)) {
			controls++
		}
	}
	return controls > 2+len(start)/20
}

// contextReader counts the bytes read, and stops waiting on a silent pipe when
// its context ends.
type contextReader struct {
	ctx   context.Context
	r     io.Reader
	count int64
	// buffer is its own, since an abandoned read may still write to it.
	buffer, unread []byte
	err            error
}

func newContextReader(ctx context.Context, r io.Reader) *contextReader {
	return &contextReader{ctx: ctx, r: r, buffer: make([]byte, chunkBytes), err: ctx.Err()}
}

func (c *contextReader) Read(into []byte) (int, error) {
	if len(c.unread) == 0 && c.err == nil {
		n, done := 0, make(chan error, 1)
		go func() {
			var err error
			n, err = c.r.Read(c.buffer)
			done <- err
		}()
		select {
		case err := <-done:
			c.unread, c.err = c.buffer[:n], cmp.Or(err, c.ctx.Err())
		case <-c.ctx.Done():
			c.err = c.ctx.Err()
		}
	}
	if len(c.unread) == 0 {
		return 0, c.err
	}
	n := copy(into, c.unread)
	c.unread, c.count = c.unread[n:], c.count+int64(n)
	return n, nil
}

// gzipReader refuses a small file that unpacks to a vast one.
type gzipReader struct {
	members *bufio.Reader
	member  *gzip.Reader // nil between members
	packed  *contextReader
	count   int64
}

// unpack reads on through the members, and the zeros with which tapes and block
// devices pad them.
func (g *gzipReader) unpack(into []byte) (int, error) {
	for g.member == nil {
		b, err := g.members.ReadByte()
		if err == nil && b != 0 {
			_ = g.members.UnreadByte() // cannot fail after a read
			g.member, err = gzip.NewReader(g.members)
		}
		if err != nil {
			return 0, err
		}
	}
	g.member.Multistream(false)
	n, err := g.member.Read(into)
	if errors.Is(err, io.EOF) {
		g.member, err = nil, nil
	}
	return n, err
}

func (g *gzipReader) Read(into []byte) (int, error) {
	n, err := g.unpack(into)
	if g.count += int64(n); g.count > freeUnpacking && g.count > maxExpansion*g.packed.count {
		return 0, fault.TooLarge("the file unpacks to over %d times its size, which is past the limit; unpack it first if that is right", maxExpansion)
	}
	if err != nil && !errors.Is(err, io.EOF) && g.packed.ctx.Err() == nil {
		return 0, errors.New("the gzip data is damaged or cut short; copy or download it again")
	}
	return n, err
}
