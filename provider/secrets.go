package provider

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

// secrets are words from secret inputs. Pulumi encrypts the inputs, but not a message that quotes one.
type secrets []string

// unquoted is true of the inputs that package migrate masks by itself, or that no message quotes.
func unquoted(path string) bool {
	in := input.At(path)
	return path == hashKey || in != nil && (in.Secrecy != 0 || in.Type == input.Any)
}

// markedSecrets are the values that the program has marked as secret, at any depth.
func markedSecrets(inputs property.Map) secrets {
	var found secrets
	var walk func(path string, value property.Value, secret bool)
	walk = func(path string, value property.Value, secret bool) {
		switch secret = secret || value.Secret(); {
		case unquoted(path):
		case value.IsMap():
			for key, field := range value.AsMap().All {
				walk(strings.TrimPrefix(path+"."+key, "."), field, secret)
			}
		case value.IsArray():
			for _, element := range value.AsArray().All {
				walk(path, element, secret)
			}
		case secret && value.IsString():
			found = append(found, value.AsString())
		case secret && value.IsNumber() && strings.HasSuffix(path, ".port"):
			found = append(found, strconv.Itoa(int(value.AsNumber())))
		}
	}
	walk("", property.New(inputs), false)
	return found
}

// stateSecrets also have the user, the hosts and the ports of the URL, which is always secret.
// A log may name them, as a retry's line must say what it is waiting for, but the state may not.
func stateSecrets(inputs property.Map) secrets {
	found := markedSecrets(inputs)
	if url := inputs.Get(input.DatabaseURL.Name); url.IsString() {
		found = append(found, settings.LoginParts(url.AsString())...)
	}
	return found
}

// mask replaces each secret that stands as a whole word, in any letter case.
func (s secrets) mask(text string) string {
	// The longest goes first, as one secret may hold another.
	for _, secret := range slices.SortedFunc(slices.Values(s), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if secret == "" {
			continue
		}
		var masked strings.Builder
		done := 0
		for _, at := range regexp.MustCompile(`(?i)`+regexp.QuoteMeta(strings.ToValidUTF8(secret, "\uFFFD"))).FindAllStringIndex(text, -1) {
			before, _ := utf8.DecodeLastRuneInString(text[:at[0]])
			after, _ := utf8.DecodeRuneInString(text[at[1]:])
			if !inWord(before) && !inWord(after) {
				masked.WriteString(text[done:at[0]] + "[secret]")
				done = at[1]
			}
		}
		text = masked.String() + text[done:]
	}
	return text
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// protect keeps the secrets out of the plain part of the outputs. A list that has one is encrypted,
// so that its SQL stays exact. lastError is masked instead, so that it can be read in a failed stack.
func (s secrets) protect(outputs property.Map) property.Map {
	quotes := func(value property.Value) bool {
		return value.IsString() && s.mask(value.AsString()) != value.AsString()
	}
	for name, value := range outputs.All {
		if name == "lastError" && value.IsString() {
			outputs = outputs.Set(name, property.WithGoValue(value, s.mask(value.AsString())))
		} else if value.IsArray() && slices.ContainsFunc(value.AsArray().AsSlice(), quotes) {
			outputs = outputs.Set(name, value.WithSecret(true))
		}
	}
	return outputs
}
