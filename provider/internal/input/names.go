package input

import (
	"slices"
	"strings"
	"unicode"
)

var initialisms = []string{"api", "arn", "aws", "ca", "iam", "id", "sql", "ssh", "ssl", "url"}

// Path is the input's name with those of its parents, such as "retry.budget".
func (in *Input) Path() string {
	if in.Parent == nil {
		return in.Name
	}
	return in.Parent.Path() + "." + in.Name
}

// GoName is the name of the input's field in Go, such as DatabaseURL.
func (in *Input) GoName() string {
	var name strings.Builder
	for _, word := range words(in.Name) {
		if slices.Contains(initialisms, word) {
			word = strings.ToUpper(word)
		}
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return name.String()
}

// words splits a name in camel case into words in lower case.
func words(name string) []string {
	var spaced strings.Builder
	for _, letter := range name {
		if unicode.IsUpper(letter) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(letter))
	}
	return strings.Fields(spaced.String())
}

// ValueNames are those of an Enum's values.
func (in *Input) ValueNames() []string {
	names := make([]string, len(in.Values))
	for i, value := range in.Values {
		names[i] = value.Name
	}
	return names
}

// Identifier is the value's name in Go and in the SDKs, such as VerifyFull.
func (v Value) Identifier() string {
	var name strings.Builder
	for word := range strings.SplitSeq(v.Name, "-") {
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return name.String()
}
