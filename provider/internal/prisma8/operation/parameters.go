package operation

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// bind puts a literal in the place of each $n that is outside strings, names and comments. Prisma's driver sends every parameter
// as text of no type, and the server reads a quoted literal in the same way, so numbers are quoted too.
func bind(sql string, params []json.RawMessage) (string, error) {
	if strings.TrimSpace(sql) == "" {
		return "", errors.New("a step has no SQL")
	}
	if len(params) == 0 {
		// A $1 is then an argument of a function that the step defines.
		return sql, nil
	}
	var bound strings.Builder
	copied := 0
	for token := range sqlscan.PostgreSQL.Tokens(sql) {
		if token.Kind == sqlscan.String || token.Text[0] != '$' {
			continue
		}
		rest := sql[token.Start+1:]
		digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
		n, _ := strconv.Atoi(digits)
		if n < 1 || n > len(params) {
			return "", fmt.Errorf("a step has no value for $%s", digits)
		}
		literal := "NULL"
		if text, isNull := asText(params[n-1]); !isNull {
			literal = marker.Literal(text)
		}
		bound.WriteString(sql[copied:token.Start] + literal)
		copied = token.Start + 1 + len(digits)
	}
	return bound.String() + sql[copied:], nil
}

// asText is a JSON value as the driver sends it: a list is one of PostgreSQL's arrays, and an object stays JSON.
func asText(param json.RawMessage) (text string, isNull bool) {
	// The parameter is part of a file that has been decoded, so nothing here can fail.
	switch param[0] {
	case 'n':
		return "", true
	case '"':
		_ = json.Unmarshal(param, &text)
		return text, false
	case '[':
		var items []json.RawMessage
		_ = json.Unmarshal(param, &items)
		return "{" + strings.Join(sqltext.Each(items, asElement), ",") + "}", false
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, param)
	return compact.String(), false
}

func asElement(item json.RawMessage) string {
	text, isNull := asText(item)
	if isNull {
		return "NULL"
	} else if item[0] == '[' {
		return text
	}
	return `"` + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`) + `"`
}
