package history

import (
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

// These are Prisma's codes, which every format uses.
const (
	codeNotEmpty       = "P3005"
	codeAlreadyApplied = "P3008"
	codeEarlierFailure = "P3009"
	codeNeverApplied   = "P3011"
	codeNotFailed      = "P3012"
	codeNotFound       = "P3017"
	codeFailed         = "P3018"
)

const (
	nameHint = "Give the whole name of the migration's folder or file, such as 20240101120000_init."
	// quoteLimit is the most characters of a statement that a message shows.
	quoteLimit = 400
)

// NeedsBaseline is the refusal of a database that has tables but no history.
func NeedsBaseline() error {
	return failure.New(failure.Permanent, codeNotEmpty, "the database has tables but no migration history, so nothing was changed").
		WithHint("Check that it is the right database. Then set %s to the last migration that it already has.", input.Baseline)
}

func (d *Deploy) baselineWarning(tense string) advice.Text {
	return advice.New("The migrations up to %s %s recorded as applied, without being run.", d.options.Baseline, tense)
}

func (d *Deploy) earlierFailure(records []Record) error {
	message := "the history has a migration that failed or was cut short, so no more will be applied"
	for _, record := range records {
		message += "\n  " + record.Name
		if text := strings.TrimSpace(record.Note.Text); text != "" {
			message += indented(d.mask.message(text), "    ", 4*quoteLimit)
		}
	}
	return failure.New(failure.Permanent, codeEarlierFailure, "%s", message).WithHint(
		"If a deploy is still running, wait for it. Otherwise see what the migration left in the database.\n%s", repairHint(records[0].Name))
}

func repairHint(name string) advice.Text {
	return advice.New("To run it again, undo what it did, then:   %s\nOr finish it by hand, then:                %s",
		resolveHint(name, "rolledBack", "--rolled-back"), resolveHint(name, "applied", "--applied"))
}

// resolveHint is the text that records a migration's outcome. A program can also be mended from a shell, so it gets both forms.
func resolveHint(name, value, flag string) advice.Text {
	command := fmt.Sprintf("dbmigrate resolve %s %q", flag, name)
	return advice.Either(fmt.Sprintf("%s   (or %s)", input.Resolve.Is(map[string]string{name: value}), command), command)
}

func (s Status) warnings() (warnings []advice.Text) {
	var notInFolder []string
	for _, difference := range s.Differences {
		switch difference.Kind {
		case Edited:
			warnings = append(warnings, advice.New(
				"Migration %s was edited after it was applied. The edit will not be run: put it in a new migration.", difference.Name))
		case OutOfOrder:
			warnings = append(warnings, advice.New("Migration %s sorts before one that has been applied, so it runs out of order. "+
				"A new database would run it earlier: check that both orders give the same result.", difference.Name))
		case NotInFolder:
			notInFolder = append(notInFolder, difference.Name)
		}
	}
	if len(notInFolder) > 0 {
		warnings = append(warnings, advice.New("The database has migrations that the folder lacks: %s", strings.Join(notInFolder, ", ")))
	}
	return append(warnings, s.Warnings...)
}

var driftWording = map[DifferenceKind]string{
	NotApplied:    " has not been applied",
	PartlyApplied: " has been applied in part",
	Edited:        " was edited after it was applied",
}

func (s Status) drift() (comments []string) {
	for _, difference := range s.Differences {
		if wording, isDrift := driftWording[difference.Kind]; isDrift {
			comments = append(comments, comment(difference.Name+wording))
		}
	}
	for _, record := range s.Failed {
		comments = append(comments, comment(record.Name+" failed"))
	}
	return comments
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

// comment writes a SQL comment of one line, so that a name with a line break in it cannot become SQL.
func comment(text string) string { return "-- " + oneLine.Replace(text) }

// indented puts a text on new lines with an indent, and cuts it at a number of characters.
func indented(text, indent string, limit int) string {
	if short := firstCharacters(text, limit); short != text {
		text = short + " ..."
	}
	return strings.NewReplacer("\r\n", "\n"+indent, "\r", "\n"+indent, "\n", "\n"+indent).Replace("\n" + text)
}

func firstCharacters(text string, count int) string {
	for offset := range text {
		if count--; count < 0 {
			return text[:offset]
		}
	}
	return text
}
