package tabular

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/ockham-gp/ockham/internal/base/fault"
)

// The limits on a workbook, which is held in memory with the text of one sheet.
// docs/reference.md states them.
const (
	maxWorkbookBytes = 128 << 20
	maxUnpackedBytes = 512 << 20 // of all its parts, and of a sheet as CSV
)

// workbook is an xlsx file: a zip archive of XML parts. They are decoded here
// because excelize's row reader takes a damaged sheet for a short one, and does
// not tell a cell's type, format or formula.
type workbook struct {
	ctx   context.Context
	parts map[string]*zip.File // by partKey

	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		Link  string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
	Dates struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Formulas struct {
		Stale bool `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`

	links   map[string]string // the names of parts, by Link
	texts   []richText        // that cells share
	formats []numberFormat    // by style
}

// openWorkbook turns a sheet into CSV with one line for each of its rows.
func openWorkbook(ctx context.Context, r io.Reader, wanted string, n *notes) (io.Reader, error) {
	w := &workbook{ctx: ctx, parts: map[string]*zip.File{}, links: map[string]string{}}
	index, err := w.unzip(r)
	if err != nil {
		return nil, err
	}
	if err := w.readIndex(index); err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range w.Sheets {
		names = append(names, entry.Name)
	}
	chosen := -1
	if wanted != "" {
		if chosen, err = choose(names, wanted, "sheet"); err != nil {
			return nil, err
		}
	}
	for i, entry := range w.Sheets {
		if i != chosen && (wanted != "" || entry.State != "" && entry.State != "visible") {
			continue
		}
		s := &sheet{book: w, name: entry.Name, merged: map[int][]cellRange{}}
		if err := w.decode(w.links[entry.Link], s); err != nil {
			return nil, err
		}
		if len(s.rows) > 0 || s.uncomputed != "" {
			if wanted == "" && len(names) > 1 {
				n.add("read sheet %s of %s; %s picks another", quote(entry.Name), quoteSome(names), termsOf(ctx).sheet)
			}
			return s.csv()
		}
	}
	return strings.NewReader(""), nil
}

func damagedWorkbook(place string) error {
	return fmt.Errorf("the workbook is damaged or cut short, in %s; save it again, or as CSV", place)
}

// partKey gives one spelling to the name of a part, which writers vary.
func partKey(name string) string {
	return path.Clean("/" + strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
}

// unzip lists the parts, and returns the name of the one that lists the sheets.
func (w *workbook) unzip(r io.Reader) (index string, err error) {
	packed, err := io.ReadAll(io.LimitReader(r, maxWorkbookBytes+1))
	if err != nil {
		return "", err
	}
	if len(packed) > maxWorkbookBytes {
		return "", fault.TooLarge("the workbook is larger than the limit of %d MiB; save the sheet as CSV", maxWorkbookBytes>>20)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return "", damagedWorkbook("its list of parts")
	}
	var size uint64
	for _, f := range archive.File {
		if size += min(f.UncompressedSize64, maxUnpackedBytes+1); size > maxUnpackedBytes {
			return "", fault.TooLarge("the workbook unpacks to more than the limit of %d MiB; save the sheet as CSV", maxUnpackedBytes>>20)
		}
		name := partKey(f.Name)
		if w.parts[name] = f; path.Base(name) == "workbook.xml" {
			index = name
		}
	}
	if index == "" {
		return "", errors.New("the file is a zip archive but not an .xlsx workbook; unpack it, or save it as .xlsx or CSV")
	}
	return index, nil
}

// readIndex reads the list of sheets, and the parts that they have in common.
func (w *workbook) readIndex(index string) error {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		}
	}
	var shared struct {
		Texts []richText `xml:"si"`
	}
	var styles styleSheet
	folder := path.Dir(index)
	if err := w.decode(index, w); err != nil {
		return err
	}
	if err := w.decode(folder+"/_rels/workbook.xml.rels", &links); err != nil {
		return err
	}
	common := map[string]any{"sharedStrings": &shared, "styles": &styles}
	for _, link := range links.Relationship {
		if !path.IsAbs(link.Target) {
			link.Target = path.Join(folder, link.Target)
		}
		w.links[link.ID] = link.Target
		// Some writers link to a part that they leave out. A cell that needs it fails.
		if kind := path.Base(link.Type); common[kind] != nil && w.parts[partKey(link.Target)] != nil {
			if err := w.decode(link.Target, common[kind]); err != nil {
				return err
			}
			delete(common, kind)
		}
	}
	w.texts, w.formats = shared.Texts, styles.formats()
	return nil
}

// decode unmarshals a part, and reads on to its end, where the checksum is tested.
func (w *workbook) decode(name string, into any) error {
	part := w.parts[partKey(name)]
	if part == nil {
		return damagedWorkbook(quote(name))
	}
	r, err := part.Open()
	if err != nil {
		return damagedWorkbook(quote(name))
	}
	defer r.Close()
	rest := newContextReader(w.ctx, r)
	d := xml.NewDecoder(rest)
	d.CharsetReader = charset.NewReaderLabel
	if err = d.Decode(into); err == nil {
		_, err = io.Copy(io.Discard, rest)
	}
	if err == nil || w.ctx.Err() != nil || errors.Is(err, errVastSheet) {
		return err
	}
	return damagedWorkbook(quote(name))
}

// richText is the text of a cell, without its fonts and its phonetic guide.
type richText string

// escapedCharacter is how a workbook spells those that XML forbids.
var escapedCharacter = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

func unescape(text string) string {
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16) // the pattern allows no other
		return string(rune(code))
	})
}

func (t *richText) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	var text struct {
		Plain string   `xml:"t"`
		Runs  []string `xml:"r>t"`
	}
	err := d.DecodeElement(&text, &start)
	*t = richText(unescape(text.Plain + strings.Join(text.Runs, "")))
	return err
}
