// Package sqltext puts SQL together from its parts, in the ways that are the same for every dialect. Package sqlscan takes it apart.
package sqltext

import (
	"strings"
	"unicode/utf8"
)

// If returns an optional clause if the condition holds, and otherwise nothing.
func If(condition bool, clause string) string {
	if condition {
		return clause
	}
	return ""
}

// Each spells every item.
func Each[T any](items []T, spell func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return texts
}

// List spells every item, with commas between them.
func List[T any](items []T, spell func(T) string) string {
	return strings.Join(Each(items, spell), ", ")
}

// Quote puts text between two marks, and doubles any mark within it.
func Quote(mark, text string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

// Truncate cuts a name to at most limit bytes, between characters.
func Truncate(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	for !utf8.RuneStart(name[limit]) {
		limit--
	}
	return name[:limit]
}

// WithSuffix truncates a name so that it has at most limit bytes together with the suffix.
func WithSuffix(name, suffix string, limit int) string {
	return Truncate(name, limit-len(suffix)) + suffix
}
