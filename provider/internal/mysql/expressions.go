package mysql

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// sqlWord matches a string, a quoted name, a number, a bare word, the start of a comment, or any other mark.
var sqlWord = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*"|` +
	"`(?:[^`]|``)*`" + `|\d*\.\d+(?:[eE][-+]?\d+)?|[\pL\d_$]+|--|/\*|\S`)

func words(sql string) []string { return sqlWord.FindAllString(sql, -1) }

var unescapes = strings.NewReplacer(`''`, `'`, `\'`, `'`, `\"`, `"`, `\\`, `\`, `\0`,
	"\x00", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\Z`, "\x1a")

// unquoted returns the text of SQL that is one string and nothing more.
func unquoted(sql string) (string, bool) {
	if len(sql) < 2 || sql[0] != '\'' && sql[0] != '"' || sqlWord.FindString(sql) != sql {
		return "", false
	}
	return unescapes.Replace(sql[1 : len(sql)-1]), true
}

// bare is a word as a name, in lower case.
func bare(word string) string {
	if len(word) > 1 && word[0] == '`' {
		word = strings.ReplaceAll(word[1:len(word)-1], "``", "`")
	}
	return strings.ToLower(word)
}

// mentions reports whether SQL that the server wrote names the column.
func mentions(sql, column string) bool {
	return slices.ContainsFunc(words(sql), func(word string) bool { return strings.EqualFold(word, quote(column)) })
}

// afterRenames gives the table's columns their new names in SQL that the server wrote.
func afterRenames(sql string, table *catalog.Table) string {
	return sqlWord.ReplaceAllStringFunc(sql, func(word string) string {
		for _, column := range table.Columns {
			if strings.EqualFold(word, quote(column.OldName)) {
				return quote(column.Name)
			}
		}
		return word
	})
}

// whole reports whether a user's SQL stays in its place within a statement.
func whole(sql string) bool {
	depth := 0
	for _, word := range words(sql) {
		switch word {
		case "(":
			depth++
		case ")":
			depth--
		case ";", "'", `"`, "`", "--", "/*", "#":
			return false
		}
		if depth < 0 || depth == 0 && word == "," {
			return false
		}
	}
	return depth == 0
}

var (
	synonyms = map[string]string{
		"now": "current_timestamp", "localtime": "current_timestamp", "localtimestamp": "current_timestamp",
		"current_date": "curdate", "current_time": "curtime", "true": "1", "false": "0",
	}
	introducer = regexp.MustCompile(`^_(utf8|utf8mb[34]|latin1|ascii)$`)
	// clockWithoutDigits matches the spellings of the time in whole seconds.
	clockWithoutDigits = regexp.MustCompile(`\b(current_timestamp|curdate|curtime) \( (0 )?\)`)
)

// normalize is SQL without the differences of spelling that need no server to see through.
func normalize(sql string) string {
	var kept []string
	for _, word := range words(sql) {
		if text, ok := unquoted(word); ok {
			kept = append(kept, quoted(text))
		} else if word = bare(word); !introducer.MatchString(word) {
			kept = append(kept, cmp.Or(synonyms[word], word))
		}
	}
	for len(kept) > 2 && kept[0] == "(" && kept[len(kept)-1] == ")" && whole(strings.Join(kept[1:len(kept)-1], " ")) {
		kept = kept[1 : len(kept)-1]
	}
	return clockWithoutDigits.ReplaceAllString(strings.Join(kept, " "), "$1")
}

// storedExpression undoes what MySQL's information_schema does to an expression: it escapes it
// once more, and reads its UTF-8 as Latin-1.
func storedExpression(text, variant string) string {
	if variant == mariaDB {
		return text
	}
	text = strings.NewReplacer(`\'`, `'`, `\\`, `\`).Replace(text)
	var raw []byte
	for _, r := range text {
		if r > 0xff {
			return text
		}
		raw = append(raw, byte(r))
	}
	if utf8.Valid(raw) {
		return string(raw)
	}
	return text
}
