package mysql

import (
	"strings"
	"unicode/utf8"
)

// nameLimit is the most characters in a name.
const nameLimit = 64

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func quoteAll(names []string) string { return join(names, quote) }

var escapes = strings.NewReplacer(`'`, `''`, `\`, `\\`, "\x00", `\0`)

// quoted writes text as a string, for the sql_mode that a push sets.
func quoted(text string) string { return "'" + escapes.Replace(text) + "'" }

func join[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, ", ")
}

func setOf(texts []string) map[string]bool {
	set := make(map[string]bool, len(texts))
	for _, text := range texts {
		set[text] = true
	}
	return set
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// suffixed cuts a name between characters, so that with the suffix it has at most nameLimit bytes.
func suffixed(name, suffix string) string {
	limit := min(len(name), nameLimit-len(suffix))
	for limit < len(name) && !utf8.RuneStart(name[limit]) {
		limit--
	}
	return name[:limit] + suffix
}

// SequenceName matches no column's, as there are no sequences.
func (Dialect) SequenceName(_, _ string) string { return "none" }
