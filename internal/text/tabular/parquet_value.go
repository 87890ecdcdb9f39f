package tabular

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

func logicalType(c *parquet.Column) format.LogicalTypeValue {
	if logical := c.Type().LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// rendering returns how to write a column's values, or else what they are.
func rendering(file *parquet.File, c *parquet.Column, zone string, fromPandas bool) (spell func(parquet.Value) string, unreadable string) {
	kind := c.Type().Kind()
	switch logical := logicalType(c).(type) {
	case nil, *format.StringType, *format.EnumType, *format.JsonType, *format.NullType:
	case *format.IntType:
		if !logical.IsSigned && kind == parquet.Int32 {
			return func(v parquet.Value) string { return strconv.FormatUint(uint64(v.Uint32()), 10) }, ""
		} else if !logical.IsSigned {
			return func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) }, ""
		}
	case *format.DecimalType:
		if logical.Scale < 0 || logical.Scale > 308 {
			return nil, "decimals of scale " + fmt.Sprint(logical.Scale)
		}
		return func(v parquet.Value) string { return spellDecimal(v, int(logical.Scale)) }, ""
	case *format.DateType:
		return periodSpelling("[D]")
	case *format.TimeType:
		return func(v parquet.Value) string {
			return time.Time{}.Add(time.Duration(whole(v)) * logical.Unit.Value.Duration()).Format("15:04:05.999999999")
		}, ""
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			zone = cmp.Or(zone, "UTC")
		}
		unit := int64(logical.Unit.Value.Duration())
		return timestampSpelling(file, c, zone, func(v parquet.Value) time.Time { return time.Unix(v.Int64()/(1e9/unit), v.Int64()%(1e9/unit)*unit) })
	case *format.UUIDType:
		return func(v parquet.Value) string { return uuid.UUID(v.ByteArray()).String() }, ""
	default:
		return nil, "values of type " + logical.String()
	}
	switch kind {
	case parquet.Boolean:
		words := map[bool]string{false: "false", true: "true"}
		if fromPandas {
			words = map[bool]string{false: "False", true: "True"}
		}
		return func(v parquet.Value) string { return words[v.Boolean()] }, ""
	case parquet.Int32, parquet.Int64:
		return func(v parquet.Value) string { return strconv.FormatInt(whole(v), 10) }, ""
	case parquet.Int96:
		return timestampSpelling(file, c, zone, func(v parquet.Value) time.Time {
			const unixEpoch = 2440588 // as a Julian day
			words := v.Int96()
			return time.Unix((int64(words[2])-unixEpoch)*86400, int64(words[1])<<32|int64(words[0]))
		})
	case parquet.Float:
		return func(v parquet.Value) string { return spellFloat(float64(v.Float()), 32) }, ""
	case parquet.Double:
		return func(v parquet.Value) string { return spellFloat(v.Double(), 64) }, ""
	}
	if c.Type().ConvertedType() != nil && kind == parquet.FixedLenByteArray { // an INTERVAL, which has no logical type
		return nil, "durations"
	}
	return func(v parquet.Value) string {
		if !utf8.Valid(v.ByteArray()) {
			return "0x" + hex.EncodeToString(v.ByteArray())
		}
		return string(v.ByteArray())
	}, ""
}

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// spellFloat writes as Python does. The point in 202401.0 keeps it from being
// taken for a date or an identifier.
func spellFloat(v float64, bits int) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return ""
	case math.IsInf(v, 0):
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(v)), "+")
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(v, 'e', -1, bits)
	case v == math.Trunc(v):
		return strconv.FormatFloat(v, 'f', -1, bits) + ".0"
	}
	return strconv.FormatFloat(v, 'f', -1, bits)
}

func spellDecimal(v parquet.Value, scale int) string {
	n := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		n.SetInt64(whole(v))
	} else if b := v.ByteArray(); n.SetBytes(b).BitLen() == 8*len(b) && len(b) > 0 { // two's complement
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}

// periodSpelling is for a count of steps from 1970, named as pandas names them.
func periodSpelling(step string) (spell func(parquet.Value) string, unreadable string) {
	after := func(months, days int64) time.Time { return time.Unix(86400*days, 0).UTC().AddDate(0, int(months), 0) }
	switch step {
	case "[D]":
		return func(v parquet.Value) string { return after(0, whole(v)).Format(time.DateOnly) }, ""
	case "[M]":
		return func(v parquet.Value) string { return after(whole(v), 0).Format("2006-01") }, ""
	case "[Q-DEC]":
		return func(v parquet.Value) string { return fmt.Sprintf("%dQ%d", 1970+whole(v)>>2, 1+whole(v)&3) }, ""
	case "[Y-DEC]", "[A-DEC]":
		return func(v parquet.Value) string { return fmt.Sprint(1970 + whole(v)) }, ""
	}
	return nil, "periods of " + quote(step)
}

// timestampSpelling writes instants on the clock of their zone, so that local
// midnights stay days. With no zone, a column of midnights is written as days.
func timestampSpelling(file *parquet.File, c *parquet.Column, zone string, instant func(parquet.Value) time.Time) (spell func(parquet.Value) string, unreadable string) {
	place, err := time.LoadLocation(zone)
	if fixed, notOffset := time.Parse("-07:00", zone); notOffset == nil {
		_, offset := fixed.Zone()
		place = time.FixedZone("", offset)
	} else if err != nil {
		return nil, "times in the unknown zone " + quote(zone)
	}
	layout := "2006-01-02 15:04:05.999999999"
	if zone != "" {
		layout += "-07:00"
	} else if !anyValue(file, c, func(v parquet.Value) bool { return !instant(v).Truncate(24 * time.Hour).Equal(instant(v)) }) {
		layout = time.DateOnly
	}
	return func(v parquet.Value) string { return instant(v).In(place).Format(layout) }, ""
}

// anyValue reports whether some value passes a test. It leaves any damage for the
// reading of the rows to report.
func anyValue(file *parquet.File, c *parquet.Column, test func(parquet.Value) bool) (found bool) {
	values := make([]parquet.Value, 256)
	for _, group := range file.RowGroups() {
		r := parquet.NewColumnChunkValueReader(group.ColumnChunks()[c.Index()])
		for n := 1; n > 0 && !found; {
			n, _ = r.ReadValues(values)
			found = slices.ContainsFunc(values[:n], func(v parquet.Value) bool { return !v.IsNull() && test(v) })
		}
		r.Close()
	}
	return found
}
