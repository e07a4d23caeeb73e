// Package advice is text that may name a setting, such as a hint or a warning. A program writes a setting as
// `keepRemoved: true` and a shell as `--keep-removed`, so a setting is an argument and never part of the format:
//
//	advice.New("To leave it in place: %s", input.KeepRemoved.Is(true))
//	err.WithHint("Raise %s.", input.Budget)
//
// Each front then picks its [Spelling]. All other arguments, such as the names of a user's columns, are the same in both.
package advice

import (
	"fmt"
	"slices"
	"strings"
)

// Spelling is a front's way to write a setting.
type Spelling int

const (
	// Inputs is the spelling of the resource, the construct and the function.
	Inputs Spelling = iota
	// Flags is the spelling of the command line.
	Flags
)

// Text is one text in each spelling. It prints, and is written as JSON, in that of [Inputs]. Texts can be compared with ==.
type Text struct{ inputs, flags string }

// Speller is an argument of [New] that depends on the spelling: an input, or another Text.
type Speller interface{ In(Spelling) string }

// New formats as fmt.Sprintf does.
func New(format string, args ...any) Text {
	if !slices.ContainsFunc(args, func(arg any) bool { _, spells := arg.(Speller); return spells }) {
		return Plain(fmt.Sprintf(format, args...))
	}
	return Text{fmt.Sprintf(format, spelled(args, Inputs)...), fmt.Sprintf(format, spelled(args, Flags)...)}
}

func spelled(args []any, spelling Spelling) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		if speller, ok := arg.(Speller); ok {
			args[i] = speller.In(spelling)
		}
	}
	return args
}

// Plain is a text that names no setting.
func Plain(text string) Text { return Text{text, text} }

// PlainAll is Plain for a list.
func PlainAll(texts []string) []Text {
	var all []Text
	for _, text := range texts {
		all = append(all, Plain(text))
	}
	return all
}

// Either is for words that differ between the fronts by more than a setting's name.
func Either(inputs, flags string) Text { return Text{inputs, flags} }

// Join puts the separator between those texts that are not empty.
func Join(separator string, texts ...Text) Text {
	texts = slices.DeleteFunc(slices.Clone(texts), Text.IsZero)
	return Text{strings.Join(Spell(texts, Inputs), separator), strings.Join(Spell(texts, Flags), separator)}
}

// Spell returns each text in the spelling.
func Spell(texts []Text, spelling Spelling) []string {
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = text.In(spelling)
	}
	return all
}

// In returns the text in a spelling.
func (t Text) In(spelling Spelling) string {
	if spelling == Flags {
		return t.flags
	}
	return t.inputs
}

func (t Text) String() string { return t.inputs }

// IsZero reports whether the text is empty.
func (t Text) IsZero() bool { return t == Text{} }

// Map applies a change, such as the masking of secrets, to every spelling.
func (t Text) Map(change func(string) string) Text {
	if t.inputs == t.flags {
		return Plain(change(t.inputs))
	}
	return Text{change(t.inputs), change(t.flags)}
}

// MarshalText implements encoding.TextMarshaler.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.inputs), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Text) UnmarshalText(text []byte) error {
	*t = Plain(string(text))
	return nil
}
