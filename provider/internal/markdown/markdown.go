// Package markdown writes a plan as a pull request's comment. All that comes from a user's files or database goes in code spans
// and fences, where no link, mention, emphasis or HTML is read.
package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

const (
	// maxLength is below the 65,536 characters that GitHub allows in a comment.
	maxLength = 60_000
	// maxItems and maxItemBytes bound each list, so that most of that is left for the SQL.
	maxItems     = 25
	maxItemBytes = 400
	maxTextBytes = 6_000
)

// Comment has a summary, then the losses and the stalls, and then the SQL.
func Comment(plan migrate.Summary) string {
	var text strings.Builder
	text.WriteString("## Database migration\n\n" + headline(plan) + "\n")
	if plan.Error != nil {
		text.WriteString("\n" + fenced("text", program.Clipped(plan.Err().Error(), maxTextBytes)))
	}
	shown := slices.Clone(plan.Stalls)
	text.WriteString(list("Data loss", plan.Losses, func(loss program.Loss) string {
		shown = append(shown, loss.Warning())
		approval := "**not approved**"
		if loss.Approved {
			approval = "approved"
		}
		return fmt.Sprintf("%s: %s, %s", span(loss.Change), span(loss.Extent), approval)
	}))
	text.WriteString(list("Stalls", plan.Stalls, span))
	others := slices.DeleteFunc(advice.Spell(plan.Warnings, advice.Flags), func(w string) bool { return slices.Contains(shown, w) })
	if len(others) > 0 {
		text.WriteString("\n### Warnings\n\n" + fenced("text", program.Clipped(strings.Join(others, "\n"), maxTextBytes)))
	}
	if len(plan.Statements) > 0 {
		text.WriteString("\n### SQL\n" + sql(plan, maxLength-text.Len()))
	}
	return text.String()
}

func headline(plan migrate.Summary) string {
	counts := []string{program.Counted(int64(len(plan.Statements)), "statement")}
	if len(plan.PendingMigrations) > 0 {
		counts[0] = program.Counted(int64(len(plan.PendingMigrations)), "migration")
	}
	counts = append(counts, english.Plural(len(plan.Losses), "loss", "losses"), english.Plural(len(plan.Stalls), "stall", ""))
	switch {
	case plan.Status == migrate.InSync:
		return "**No changes.** The database is in sync."
	case plan.Error == nil:
		return "**Changes to review:** " + strings.Join(counts, ", ") + "."
	case len(plan.Statements) == 0:
		return "**No plan could be made.**"
	}
	return "**This plan would be refused:** " + strings.Join(counts, ", ") + "."
}

func list[T any](heading string, items []T, line func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	text := "\n### " + heading + "\n\n"
	for _, item := range items[:min(len(items), maxItems)] {
		text += "- " + line(item) + "\n"
	}
	if len(items) > maxItems {
		text += fmt.Sprintf("- and %d more\n", len(items)-maxItems)
	}
	return text
}

// sql gives a push one fence, and each script one of its own, so that a comment or a quote that one leaves open ends with it.
func sql(plan migrate.Summary, room int) string {
	// A fence may be as long as the longest run of backticks within it, at either end.
	cost := func(statement string) int {
		return len(statement) + 2*len(delimiter(statement, 3)) + len("\nsql\n;\n\n")
	}
	var kept []string
	for _, statement := range plan.Statements {
		if cost(statement) > room && len(kept) > 0 {
			break
		} else if cost(statement) > room {
			statement = program.Clipped(statement, max(room/3-20, 0))
		}
		kept, room = append(kept, statement+";"), room-cost(statement)
	}
	left := len(plan.Statements) - len(kept)
	if len(plan.PendingMigrations) == 0 {
		kept = []string{strings.Join(kept, "\n")}
	}
	var text strings.Builder
	for _, block := range kept {
		text.WriteString("\n" + fenced("sql", block))
	}
	if left > 0 {
		fmt.Fprintf(&text, "\nAnd %d more, left out to fit in a comment.\n", left)
	}
	return text.String()
}

func fenced(language, text string) string {
	fence := delimiter(text, 3)
	return fence + language + "\n" + text + "\n" + fence + "\n"
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

// span keeps the text on one line, since an empty line would end it.
func span(text string) string {
	text = lineBreaks.Replace(program.Clipped(text, maxItemBytes))
	if strings.Contains(text, "`") {
		// A renderer takes these spaces away again.
		text = " " + text + " "
	}
	return delimiter(text, 1) + text + delimiter(text, 1)
}

// delimiter is a run of backticks that is longer than any in the text.
func delimiter(text string, least int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
