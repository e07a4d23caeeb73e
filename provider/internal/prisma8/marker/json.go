package marker

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Canonical writes a value that encoding/json has decoded into an any, as Prisma does before it hashes one:
// with JavaScript's spelling of strings and numbers, no spaces, and the keys in order.
func Canonical(value any) string { return string(appendValue(nil, value)) }

// Sum is the SHA-256 of a text, in hexadecimal.
func Sum(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// CompareStrings is JavaScript's order, which is that of UTF-16.
func CompareStrings(a, b string) int {
	for a != "" && b != "" {
		x, sizeX := utf8.DecodeRuneInString(a)
		y, sizeY := utf8.DecodeRuneInString(b)
		if x != y {
			return slices.Compare(utf16.AppendRune(nil, x), utf16.AppendRune(nil, y))
		}
		a, b = a[sizeX:], b[sizeY:]
	}
	return cmp.Compare(len(a), len(b))
}

// CompareKeys puts the keys that could index an array first and by their value, as a JavaScript object does whatever it is told.
func CompareKeys(a, b string) int {
	return cmp.Or(cmp.Compare(arrayIndex(a), arrayIndex(b)), CompareStrings(a, b))
}

func arrayIndex(key string) uint64 {
	if key != "" && key[0] <= '9' && (key[0] > '0' || key == "0") {
		if index, err := strconv.ParseUint(key, 10, 32); err == nil {
			return index
		}
	}
	return math.MaxUint32
}

func appendValue(out []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return appendString(out, value)
	case []any:
		out = append(out, '[')
		for i, item := range value {
			out = appendValue(appendComma(out, i), item)
		}
		return append(out, ']')
	case map[string]any:
		out = append(out, '{')
		for i, key := range slices.SortedFunc(maps.Keys(value), CompareKeys) {
			out = appendValue(append(appendString(appendComma(out, i), key), ':'), value[key])
		}
		return append(out, '}')
	case float64:
		if value == 0 {
			// Go would keep the sign of a negative zero.
			return append(out, '0')
		}
	}
	text, _ := json.Marshal(value) //nolint:errchkjson // What is left is null, a bool or a finite number.
	return append(out, text...)
}

func appendComma(out []byte, index int) []byte {
	if index > 0 {
		return append(out, ',')
	}
	return out
}

func appendString(out []byte, text string) []byte {
	const escaped, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	out = append(out, '"')
	for _, c := range []byte(text) {
		if c >= ' ' && c != '"' && c != '\\' {
			out = append(out, c)
		} else if i := slices.Index([]byte(escaped), c); i >= 0 {
			out = append(out, '\\', letters[i])
		} else {
			out = fmt.Appendf(out, `\u%04x`, c)
		}
	}
	return append(out, '"')
}
