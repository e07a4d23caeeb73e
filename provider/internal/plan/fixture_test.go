package plan_test

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// dialect supplies a test's types and casts. No test here has a database.
type dialect interface {
	plan.Rules
	Lower(*psl.Schema) (*catalog.Database, error)
}

var dialects = map[string]dialect{"postgresql": postgres.Dialect{}, "mysql": mysql.Dialect{}}

// lowered is the catalog of a schema that is written with ";" for its line ends.
func lowered(t *testing.T, provider, schema string) *catalog.Database {
	t.Helper()
	text := strings.NewReplacer(";", "\n", "{", "{\n", "}", "\n}\n").Replace(`datasource db {provider = "` + provider + `"}` + schema)
	parsed, err := psl.Parse([]psl.File{{Name: "schema.prisma", Text: text}})
	require.NoError(t, err)
	database, err := dialects[provider].Lower(parsed)
	require.NoError(t, err)
	return database
}

// edit is a live database, given as the schema that made it, and the schema that it is to follow.
type edit struct {
	provider, from, to string
	options            plan.Options
	// byHand changes the live catalog in ways that no schema can.
	byHand func(live *catalog.Database)
}

func (e edit) tryPlan(t *testing.T) (*plan.Plan, error) {
	t.Helper()
	provider := cmp.Or(e.provider, "postgresql")
	live := lowered(t, provider, e.from)
	if e.byHand != nil {
		e.byHand(live)
	}
	p, err := plan.Align(live, lowered(t, provider, e.to), dialects[provider], e.options)
	if err == nil {
		p.Diff()
	}
	return p, err
}

func (e edit) plan(t *testing.T) *plan.Plan {
	t.Helper()
	p, err := e.tryPlan(t)
	require.NoError(t, err)
	return p
}

// steps has a line for each step, with its kind and the name of its object.
func (e edit) steps(t *testing.T) (lines []string) {
	t.Helper()
	for _, step := range e.plan(t).Steps {
		lines = append(lines, step.Kind.String()+" "+temporary.ReplaceAllString(objectOf(step), "TEMP"))
	}
	return lines
}

var temporary = regexp.MustCompile(plan.HelperPrefix + `\w+`)

func objectOf(step plan.Step) string {
	column, index := cmp.Or(step.Column.From, step.Column.To), cmp.Or(step.Index.From, step.Index.To)
	key, table := cmp.Or(step.ForeignKey.From, step.ForeignKey.To), cmp.Or(step.Table.From, step.Table.To)
	switch {
	case step.Old.Name != "":
		return step.Old.Name + " to " + step.New.Name
	case step.Kind == plan.AddEnumValue:
		return step.New.Name + " before " + cmp.Or(step.Before, "the end")
	case column != nil:
		return table.Name.Name + "." + column.Name
	case index != nil:
		return index.Name
	case key != nil:
		return key.Name
	case table != nil:
		return table.Name.Name
	}
	return cmp.Or(step.Enum.From, step.Enum.To).Name.Name
}

func model(fields string) string { return "model T {id Int @id;" + fields + "}" }

// related has a foreign key from Post to User.
func related(idType, onDelete string) string {
	return "model User {id " + idType + " @id;posts Post[]}" +
		"model Post {id Int @id;userId " + idType + ";user User @relation(fields: [userId], references: [id], onDelete: " + onDelete + ")}"
}

func renaming(pairs ...string) plan.Options {
	renames := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		renames[pair[0]] = pair[1]
	}
	return plan.Options{Renames: renames}
}
