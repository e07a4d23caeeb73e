package cli

import (
	"errors"
	"regexp"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
)

var (
	misspeltCommand = regexp.MustCompile(`^unexpected argument [a-z-]+(,|$)`)
	// quotedPassword is one in a URL or a flag that became another flag's value.
	quotedPassword = regexp.MustCompile(`(?is)((?:password|pwd)=).*`)
)

// usageFailure words the parser's error. The parser quotes the word that it cannot place, which may
// be a URL, or the rest of a password that the shell split at a space.
func usageFailure(err error) *failure.Error {
	message := quotedPassword.ReplaceAllString(migrate.Scrub(err.Error()), "${1}[secret]")
	lastFlag, hasCommand, afterSecret := "", false, false
	if parsing, ok := errors.AsType[*kong.ParseError](err); ok && parsing.Context != nil {
		for _, step := range parsing.Context.Path {
			if hasCommand = hasCommand || step.Command != nil; step.Flag != nil {
				lastFlag, afterSecret = " after --"+step.Flag.Name, step.Flag.Name == "password" || step.Flag.Name == "url"
			}
		}
	}
	stray := strings.HasPrefix(message, "unexpected argument") && (hasCommand || !misspeltCommand.MatchString(message))
	if stray || afterSecret && strings.HasPrefix(message, "unknown flag") {
		what := strings.Join(strings.Fields(message)[:2], " ")
		return failure.New(failure.Permanent, "", "%s%s, not shown since it may be part of a password", what, lastFlag).
			WithHint("Put a value that has spaces in quotes. See dbmigrate --help.")
	}
	return failure.New(failure.Permanent, "", "%s", message).WithHint("See dbmigrate --help.")
}
