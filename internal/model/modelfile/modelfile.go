// Package modelfile is the container that models are saved in: a version line,
// a line of JSON, named arrays of numbers and a checksum. It knows nothing of
// what they mean. docs/model-file.md describes the format.
package modelfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Version is the format that Write writes, and the newest that Read reads.
const Version = 2

const magic = "ockham-model "

// Arrays are a model's bulk numbers, by name.
type Arrays map[string][]float64

type header struct {
	// Parts has the sizes of the files of many series. It comes first, for HasParts.
	Parts  []int           `json:"parts,omitempty"`
	Model  json.RawMessage `json:"model"`
	Arrays []entry         `json:"arrays,omitempty"`
}

type entry struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Write writes model as JSON, followed by the arrays.
func Write(w io.Writer, model any, arrays Arrays) error { return write(w, model, arrays, nil) }

// WriteParts writes model as JSON, followed by the parts, of which there is at least one.
func WriteParts(w io.Writer, model any, parts [][]byte) error { return write(w, model, nil, parts) }

func write(w io.Writer, model any, arrays Arrays, parts [][]byte) error {
	var h header
	for _, part := range parts {
		h.Parts = append(h.Parts, len(part))
	}
	var err error
	if h.Model, err = json.Marshal(model); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		h.Arrays = append(h.Arrays, entry{name, len(arrays[name])})
	}
	line, err := json.Marshal(h)
	if err != nil {
		return err
	}
	checksum := crc32.NewIEEE()
	body := bufio.NewWriter(io.MultiWriter(w, checksum)) // keeps its first error for Flush
	fmt.Fprintf(body, "%s%d\n%s\n", magic, Version, line)
	for _, e := range h.Arrays {
		writeArray(body, arrays[e.Name])
	}
	for _, part := range parts {
		_, _ = body.Write(part)
	}
	if err := body.Flush(); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, checksum.Sum32())
}

// The two reasons why a model file cannot be read.
var (
	ErrDamaged = errors.New("the model file is damaged")
	ErrNewer   = errors.New("the model file is from a newer version")
)

// Damaged words a fault in a file that is a model of a known version.
func Damaged(cause error) error {
	return fmt.Errorf("%w: %w; copy it again, or fit the model again", ErrDamaged, cause)
}

// Newer words something unknown in a sound file.
func Newer(format string, args ...any) error {
	return fmt.Errorf("%w: %s; upgrade Ockham", ErrNewer, fmt.Sprintf(format, args...))
}

var (
	errCut     = Damaged(errors.New("it is cut short"))
	errGarbled = Damaged(errors.New("its description is unreadable"))
)

// cut takes an early end for damage, and leaves any other error to the reader.
func cut(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCut
	}
	return err
}

// Read decodes the JSON into model and returns the arrays. It allocates in
// proportion to what the file holds, whatever the file claims. A field that model lacks
// could change the predictions, so it is an error.
func Read(r io.Reader, model any) (arrays Arrays, version int, err error) {
	buffered := bufio.NewReader(r)
	if HasParts(buffered) {
		return nil, 0, errors.New("the file holds many series, and one model belongs here; use forecast, predict, update, anomalies, show, plot or report, or in Go LoadMany or ReadMany")
	}
	arrays, _, version, err = read(buffered, model)
	return arrays, version, err
}

// ReadParts is Read for what WriteParts wrote.
func ReadParts(r io.Reader, model any) (parts [][]byte, err error) {
	buffered := bufio.NewReader(r)
	if start, _ := buffered.Peek(sniffed); bytes.Contains(start, []byte(`{"model":`)) {
		return nil, errors.New("the file holds one model, and many series belong here; read it with Load or Read")
	}
	_, parts, _, err = read(buffered, model)
	return parts, err
}

// ReadDescription decodes what model has of the JSON. It reads no further, and so checks nothing.
func ReadDescription(r *bufio.Reader, model any) error {
	if _, err := r.ReadString('\n'); err != nil {
		return errCut
	}
	return json.NewDecoder(r).Decode(&struct{ Model any }{model})
}

// sniffed is enough for the version line and the first name after it.
const sniffed = len(magic) + 16

// HasParts is Sniff for what WriteParts wrote.
func HasParts(r *bufio.Reader) bool {
	start, _ := r.Peek(sniffed)
	return Sniff(r) && bytes.Contains(start, []byte(`{"parts":`))
}

func read(buffered *bufio.Reader, model any) (arrays Arrays, parts [][]byte, version int, err error) {
	if version, err = readVersion(buffered); err != nil {
		return nil, nil, 0, err
	}
	var lines [2][]byte
	checksum := crc32.NewIEEE()
	for i := range lines {
		if lines[i], err = buffered.ReadBytes('\n'); err != nil {
			return nil, nil, 0, cut(err)
		}
		_, _ = checksum.Write(lines[i])
	}
	line := lines[1]
	var h header
	if err := json.Unmarshal(line, &h); err != nil {
		return nil, nil, 0, errGarbled
	}
	arrays = Arrays{}
	for _, e := range h.Arrays {
		if arrays[e.Name], err = readArray(io.TeeReader(buffered, checksum), e.Count); err != nil {
			return nil, nil, 0, cut(err)
		}
	}
	tail, err := io.ReadAll(buffered)
	if err != nil {
		return nil, nil, 0, err
	}
	rest := tail
	for _, size := range h.Parts {
		if size < 0 || size > len(rest) {
			return nil, nil, 0, errCut
		}
		parts, rest = append(parts, rest[:size]), rest[size:]
	}
	if len(rest) < crc32.Size {
		return nil, nil, 0, errCut
	}
	if len(rest) > crc32.Size || binary.LittleEndian.Uint32(rest) != crc32.Update(checksum.Sum32(), crc32.IEEETable, tail[:len(tail)-crc32.Size]) {
		return nil, nil, 0, Damaged(errors.New("its checksum does not match"))
	}
	if err := cmp.Or(Decode(h.Model, model), Decode(line, &header{})); err != nil {
		return nil, nil, 0, err
	}
	return arrays, parts, version, nil
}

// Decode is json.Unmarshal for a part of a file. It tells damage from an unknown field.
func Decode(encoded []byte, into any) error {
	if err := json.Unmarshal(encoded, into); err != nil {
		return errGarbled
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil { // all else has decoded once
		return Newer("it has an %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// Sniff reports whether the reader starts as a model file does, without
// consuming anything.
func Sniff(r *bufio.Reader) bool {
	start, _ := r.Peek(len(magic))
	return string(start) == magic
}

func readVersion(r *bufio.Reader) (int, error) {
	start, err := r.Peek(len(magic) + 12)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	line, _, whole := strings.Cut(string(start), "\n")
	if len(start) == 0 {
		return 0, errors.New("the model file is empty; make one with: ockham fit DATA -o MODEL")
	}
	if !whole && strings.HasPrefix(magic, strings.TrimRight(line, "0123456789")) {
		return 0, errCut
	}
	if !Sniff(r) {
		return 0, errors.New("this is not an Ockham model file; make one with: ockham fit DATA -o MODEL")
	}
	version, err := strconv.Atoi(line[len(magic):])
	if err != nil || version < 1 {
		return 0, Damaged(errors.New("its version is unreadable"))
	}
	if version > Version {
		return 0, Newer("its format is version %d, and this Ockham reads up to %d", version, Version)
	}
	return version, nil
}
