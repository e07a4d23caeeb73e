package update_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const testdata = "../contract/testdata"

// prisma7 is the schema that testdata/first was upgraded from.
const prisma7 = `datasource db {
  provider = "postgresql"
}
enum Mood {
  calm
  cross
}
model Member {
  id     Int      @id @default(autoincrement())
  email  String   @unique(map: "one_email")
  mood   Mood     @default(calm)
  tags   String[]
  joined DateTime @default(now())
  notes  Note[]
  @@index([joined(sort: Desc)])
}
model Note {
  id       Int     @id(map: "note_id")
  memberId Int
  member   Member  @relation(fields: [memberId], references: [id], onDelete: Cascade, map: "note_member")
  title    String
  body     String?
  stars    Int     @default(0)
  @@index([memberId])
}`

const rows = `INSERT INTO "Member" (email, tags) VALUES ('ada', '{}');
INSERT INTO "Note" (id, "memberId", title, body, stars) VALUES (1, 1, 'Hello', 'text', 3)`

// toEdited is what the edit from testdata/first to testdata/edited needs, on a database with those rows.
func toEdited() settings.Settings {
	return settings.Settings{Renames: map[string]string{"Note.title": "Note.heading"}, AcceptDataLoss: true}
}

type database struct {
	*testing.T
	url string
}

func newDatabase(t *testing.T) database { return database{t, dbtest.Postgres(t).NewDatabase(t)} }

// at returns a database with a contract and some rows.
func at(t *testing.T, name string) database {
	d := newDatabase(t)
	d.converge(name, settings.Settings{})
	d.exec(rows)
	return d
}

func load(t *testing.T, name string) *source.Source {
	from, err := source.Load(settings.Settings{SchemaPath: filepath.Join(testdata, name, "contract.json")})
	require.NoError(t, err)
	return from
}

func (d database) migration(name string, given settings.Settings, options migrate.Options) *migrate.Migration {
	given.DatabaseURL, given.SchemaPath = d.url, name
	m, err := migrate.New(given, load(d.T, name), options)
	require.NoError(d, err)
	return m
}

func (d database) push(name string, given settings.Settings) error {
	_, err := d.migration(name, given, migrate.Options{}).Apply(d.Context())
	return err
}

// converge pushes what a plan has just shown, requires that nothing is left, and returns the statements.
func (d database) converge(name string, given settings.Settings) string {
	d.Helper()
	planned, err := d.migration(name, given, migrate.Options{}).Plan(d.Context())
	require.NoError(d, err)
	pin := program.NewPin("the plan", planned.Program.Changes)
	pushed, err := d.migration(name, given, migrate.Options{Pin: &pin}).Apply(d.Context())
	require.NoError(d, err)
	require.Empty(d, d.plan(name, given))
	return strings.Join(pushed.Statements, ";\n")
}

func (d database) plan(name string, given settings.Settings) []string {
	d.Helper()
	planned, err := d.migration(name, given, migrate.Options{}).Plan(d.Context())
	require.NoError(d, err)
	return planned.Statements
}

func (d database) exec(script string) { dbtest.Exec(d, d.url, script) }

func (d database) value(query string) string { return dbtest.Query(d, d.url, query)[0][0] }

func (d database) marker() string { return d.value("SELECT core_hash FROM prisma_contract.marker") }

// fromPrisma7 returns a database as Prisma 7 and some scripts have left it.
func fromPrisma7(t *testing.T) database {
	d := newDatabase(t)
	require.NoError(t, migrate.Run(t.Context(), false, settings.Settings{DatabaseURL: d.url, SchemaText: prisma7}, migrate.Options{}).Err())
	d.exec(rows + `; CREATE TABLE _prisma_migrations (id text PRIMARY KEY); INSERT INTO _prisma_migrations VALUES ('0_init');
CREATE INDEX titles ON "Note" (lower(title)) WHERE stars > 0; ALTER TABLE "Note" ADD CONSTRAINT titled CHECK (length(title) > 0);
CREATE INDEX by_hand_20240101 ON "Note" (length(body)); ALTER TABLE "Member" ADD CONSTRAINT by_hand CHECK (email <> '')`)
	return d
}
