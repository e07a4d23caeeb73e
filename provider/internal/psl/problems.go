package psl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// A report is bounded, since it ends up in logs and in state.
const (
	maxProblems = 50
	maxWidth    = 240
)

type problem struct {
	location
	message string
}

// problems collects a schema's mistakes.
type problems struct {
	kept  []problem
	count int
}

func (p *problems) add(at location, format string, args ...any) {
	if p.count++; p.count > maxProblems {
		return
	}
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = sqltext.Truncate(text, 16*maxWidth)
		}
	}
	p.kept = append(p.kept, problem{at, fmt.Sprintf(format, args...)})
}

func (p *problems) err() error {
	if p.count == 0 {
		return nil
	}
	slices.SortStableFunc(p.kept, func(a, b problem) int {
		return cmp.Or(cmp.Compare(a.src.order, b.src.order), cmp.Compare(a.offset, b.offset))
	})
	var report strings.Builder
	for _, found := range p.kept {
		at := found.position()
		fmt.Fprintf(&report, "\n  %s:%d:%d: %s\n    %d | %s", at.File, at.Line, at.Column,
			printable(hideCredentials(sqltext.Truncate(found.message, 16*maxWidth))), at.Line, printable(found.excerpt()))
	}
	if more := p.count - len(p.kept); more > 0 {
		fmt.Fprintf(&report, "\n  and %d more", more)
	}
	if p.count == 1 {
		return invalid("the schema has an error%s", report.String())
	}
	return invalid("the schema has %d errors%s", p.count, report.String())
}

func invalid(format string, args ...any) *failure.Error {
	return failure.New(failure.Permanent, "P1012", format, args...)
}

// printable shortens a user's text to one line, and takes out the control characters that a terminal would act on.
func printable(text string) string {
	if short := sqltext.Truncate(text, maxWidth); short != text {
		text = short + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
