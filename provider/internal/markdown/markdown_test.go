package markdown_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/markdown"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/stretchr/testify/assert"
)

func TestNamesStayText(t *testing.T) {
	const name = "a` <img src=x> @team\n\n# ```"
	loss := program.Loss{Change: "drop table " + name, Extent: "2 rows", Approved: true}
	assert.Equal(t, "## Database migration\n\n**Changes to review:** 1 statement, 1 loss, 0 stalls.\n\n"+
		"### Data loss\n\n- ```` drop table a` <img src=x> @team  # ``` ````: `2 rows`, approved\n\n"+
		"### SQL\n\n````sql\nDROP TABLE \""+name+"\";\n````\n",
		markdown.Comment(migrate.Summary{
			Status: migrate.Changes, Statements: []string{`DROP TABLE "` + name + `"`}, Losses: []program.Loss{loss},
			Warnings: []advice.Text{advice.Plain(loss.Warning())},
		}))
}

func TestAnyPlanFitsInAComment(t *testing.T) {
	for _, text := range []string{"SELECT 1", strings.Repeat("é", 100_000), strings.Repeat("`", 100_000)} {
		plan := migrate.Summary{
			Statements: slices.Repeat([]string{text}, 10_000), Stalls: slices.Repeat([]string{text}, 100),
			Losses:   slices.Repeat([]program.Loss{{Change: text, Extent: text}}, 100),
			Warnings: []advice.Text{advice.Plain(text + " ")}, Error: &migrate.SummaryError{Message: text},
		}
		comment := markdown.Comment(plan)
		assert.LessOrEqual(t, len(comment), 65_536)
		assert.True(t, utf8.ValidString(comment))
		assert.Contains(t, comment, "more, left out")
	}
}

func TestALossThatNothingGuardsSaysSo(t *testing.T) {
	plan := migrate.Summary{PendingMigrations: []string{"1_a"}, Losses: []program.Loss{{Change: "drop table a", Extent: "1 row"}}}
	assert.Contains(t, markdown.Comment(plan), "- `drop table a`: `1 row`, **runs without approval**\n")
}
