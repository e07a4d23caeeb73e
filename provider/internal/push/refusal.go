package push

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// refusal returns the error that stops the push, if any. What is impossible comes first, since no
// approval would get past it.
func (r *review) refusal() error {
	if err := r.impossible(); err != nil {
		return err
	}
	return r.forbidden()
}

func (r *review) impossible() error {
	var rows [][2]string
	var hints []string
	for i, hazard := range r.hazards {
		count := r.counts[i]
		if count == 0 || hazard.Risk.Loses() && count != Some {
			continue
		}
		finding, hint := diagnose(hazard, count)
		rows = append(rows, [2]string{r.plan.Describe(hazard, r.dialect.Spell), finding})
		for _, line := range []string{hint, r.renameHint(hazard)} {
			if line != "" && !slices.Contains(hints, line) {
				hints = append(hints, line)
			}
		}
	}
	lines := append(aligned(rows), r.script.Obstacles...)
	if len(lines) == 0 {
		return nil
	}
	if len(r.script.Obstacles) > 0 {
		hints = append(hints, "Change or drop the objects that are in the way: a push never drops them for you.",
			"Where an object must change along with its table, make both changes by hand in one transaction, then push again.")
	}
	// A renamed required column looks like an impossible add, and its drop holds the way out.
	for _, loss := range r.losses() {
		if hint := r.renameHint(loss.hazard); hint != "" {
			hints = append(hints, hint)
		}
	}
	return failure.New(failure.Permanent, "", "what the database holds makes this push impossible, so %s%s", r.outcome("it was not applied"), bulleted(lines)).
		WithHint("%s", strings.Join(hints, "\n"))
}

func diagnose(hazard plan.Hazard, count int64) (finding, hint string) {
	switch {
	case count == Some:
		return "holds values that the new type rejects", "Correct the values that do not fit, then push again."
	case hazard.RemovesValues():
		return "still used by " + counted(count, "row"), "Update those rows first, or leave the enum value in place with keepRemoved: true"
	case hazard.Risk == plan.RejectedValues:
		return counted(count, "value") + " not in the enum", "Correct the values that do not fit, then push again."
	case hazard.Risk == plan.MissingValues:
		return counted(count, "row") + " would be NULL",
			"Push the column as optional, fill it, then make it required. A new column can have a @default instead, but not uuid() or cuid(), which the database does not know."
	case hazard.Risk == plan.Duplicates:
		return counted(count, "row") + " with duplicate values", "Remove the duplicates, then push again."
	default:
		return counted(count, "row") + " with no parent", "Correct or remove the rows that have no parent, then push again."
	}
}

func (r *review) forbidden() error {
	var rows [][2]string
	var names, renames []string
	keepable := false
	for _, loss := range r.losses() {
		if loss.Approved {
			continue
		}
		rows, names = append(rows, [2]string{loss.Change, loss.extent()}), append(names, strconv.Quote(loss.Name))
		keepable = keepable || loss.hazard.Risk <= plan.DroppedValues
		if hint := r.renameHint(loss.hazard); hint != "" {
			renames = append(renames, hint)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	var hints []string
	if keepable {
		hints = append(hints, "To leave it in place:   keepRemoved: true")
	}
	hints = append(hints, "To accept the loss:     acceptDataLossFor: ["+strings.Join(names, ", ")+"]   (acceptDataLoss: true accepts any)")
	return failure.New(failure.Forbidden, "", "this push would lose data, so %s%s", r.outcome("nothing was changed"), bulleted(aligned(rows))).
		WithHint("%s", strings.Join(append(hints, renames...), "\n"))
}

// outcome is untouched, unless some of the script has run.
func (r *review) outcome(untouched string) string {
	if r.begun {
		return "it was stopped"
	}
	return untouched
}

func (r *review) renameHint(hazard plan.Hazard) string {
	if hazard.Step.Table.From == nil {
		return ""
	}
	from, to, found := r.plan.Lookalike(hazard)
	if !found {
		return ""
	}
	name := to.Member
	if name == "" {
		name = to.Parent.Name
	}
	return fmt.Sprintf("%-22s  renames: {%q: %q}", fmt.Sprintf("If it is now %q:", name), r.plan.Label(from), r.plan.Label(to))
}

func aligned(rows [][2]string) []string {
	width := 0
	for _, row := range rows {
		width = max(width, utf8.RuneCountInString(row[0]))
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = fmt.Sprintf("%-*s   %s", width, row[0], row[1])
	}
	return lines
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
