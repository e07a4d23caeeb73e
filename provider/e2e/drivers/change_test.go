package drivers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/built"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const schema = `datasource db {
  provider = "postgresql"
  url      = env("DATABASE_URL")
}
generator client {
  provider   = "prisma-client-js"
  engineType = "client"
  output     = "client"
}
model numbers {
  id   Int @id @default(autoincrement())
  code %s
  note String
  @@index([code])
}
model texts {
  id   Int @id @default(autoincrement())
  code %s
  note String
  @@index([code])
}
`

var before, after = fmt.Sprintf(schema, "Int", "String"), fmt.Sprintf(schema, "BigInt", "String @db.Uuid")

// The fill factor gives each row a page, so that few rows make a large table.
const fill = `ALTER TABLE numbers SET (fillfactor = 10); ALTER TABLE texts SET (fillfactor = 10);
	INSERT INTO numbers (code, note) SELECT n, repeat('x', 700) FROM generate_series(1, 600) n;
	INSERT INTO texts (code, note) SELECT lpad(n::text, 32, '0')::uuid, repeat('x', 700) FROM generate_series(1, 600) n;
	CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM length(NEW.code::text); RETURN NEW; END $$;
	CREATE TRIGGER audit BEFORE UPDATE ON numbers FOR EACH ROW EXECUTE FUNCTION audit();
	CREATE TRIGGER audit BEFORE UPDATE ON texts FOR EACH ROW EXECUTE FUNCTION audit()`

var codes = map[string]string{"numbers": "1", "texts": "00000000-0000-0000-0000-000000000001"}

// Each statement has one parameter. It is a value of the changed column if the statement ends in "code = $1" or inserts.
var statements = []struct{ name, sql string }{
	{"column", "SELECT code FROM %s WHERE id = $1"},
	{"star", "SELECT * FROM %s WHERE id = $1"},
	{"returning", "INSERT INTO %s (code, note) VALUES ($1, '') RETURNING code"},
	{"parameter", "SELECT note FROM %s WHERE code = $1"},
	{"trigger", "UPDATE %s SET note = note WHERE id = $1"},
}

// use is one statement on a connection of its own, since a driver may forget all its statements when one fails.
type use struct {
	// Setting is added to the URL.
	Setting, Table, Name, SQL string
	// Value is the parameter, which is a whole number unless Text is set.
	Value             string
	Text, Transaction bool
}

// client runs a use once, and returns "ok" or the error's code.
type client func(use) string

func uses(settings []string) (all []use) {
	for _, setting := range settings {
		for _, table := range []string{"numbers", "texts"} {
			for _, s := range statements {
				u := use{Setting: setting, Table: table, Name: s.name, SQL: fmt.Sprintf(s.sql, table), Value: "1"}
				if s.name == "returning" || s.name == "parameter" {
					u.Value, u.Text = codes[table], table == "texts"
				}
				all = append(all, u)
				u.Transaction = true
				all = append(all, u)
			}
		}
	}
	return all
}

// failures changes both tables under a client, in each way. It returns a line for each use that fails: the moment, the use, and what
// two tries give. warmUps is how often the client must run a statement before it keeps it prepared.
func failures(t *testing.T, start func(t *testing.T, url string) client, warmUps int, settings ...string) string {
	var lines strings.Builder
	for _, way := range []string{"online", "plain"} {
		t.Run(way, func(t *testing.T) {
			url := dbtest.Postgres(t).NewDatabase(t)
			require.NoError(t, <-push(t, url, before))
			dbtest.Exec(t, url, fill)
			run := start(t, url)
			try := func(moment string) {
				for _, u := range uses(settings) {
					if first, second := run(u), run(u); first != "ok" || second != "ok" {
						fmt.Fprintf(&lines, "%s: %s: %s, %s\n", moment, u, first, second)
					}
				}
			}
			warmUp := func() {
				for range warmUps {
					for _, u := range uses(settings) {
						require.Equal(t, "ok", run(u), u)
					}
				}
			}
			warmUp()
			if way == "plain" {
				require.NoError(t, <-push(t, url, after, "--no-online-type-change"))
				try("plain")
				return
			}
			whileCopying(t, url, func() {
				try("copy")
				warmUp()
			})
			try("swap")
		})
	}
	return lines.String()
}

func (u use) String() string {
	return strings.Join(strings.Fields(u.Setting+" "+u.Table+" "+u.Name+map[bool]string{true: " in a transaction"}[u.Transaction]), " ")
}

// whileCopying holds the online change back with an old snapshot, which it waits for once it has added the shadow columns.
func whileCopying(t *testing.T, url string, work func()) {
	reader, err := pgconn.Connect(t.Context(), url)
	require.NoError(t, err)
	defer reader.Close(t.Context())
	require.NoError(t, reader.Exec(t.Context(), "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1").Close())
	done := push(t, url, after)
	require.Eventually(t, func() bool {
		return len(done) > 0 || len(dbtest.Query(t, url,
			"SELECT 1 FROM pg_attribute WHERE attrelid IN ('numbers'::regclass, 'texts'::regclass) AND attname LIKE 'dbmigrate_shadow%'")) == 2
	}, time.Minute, 20*time.Millisecond)
	if len(done) > 0 {
		require.Fail(t, "the change was not made online", "%v", <-done)
	}
	work()
	require.NoError(t, reader.Exec(t.Context(), "COMMIT").Close())
	require.NoError(t, <-done)
}

func push(t *testing.T, url, schema string, flags ...string) <-chan error {
	path, done := filepath.Join(t.TempDir(), "schema.prisma"), make(chan error, 1)
	require.NoError(t, os.WriteFile(path, []byte(schema), 0o600))
	cmd := exec.CommandContext(t.Context(), built.CLI(t), append([]string{"push", "--schema", path}, flags...)...)
	cmd.Env = append(os.Environ(), "DATABASE_URL="+url)
	go func() {
		if output, err := cmd.CombinedOutput(); err != nil {
			done <- fmt.Errorf("the push failed: %w\n%s", err, output)
			return
		}
		done <- nil
	}()
	return done
}

func requireRecorded(t *testing.T, name, seen string) {
	path := filepath.Join("testdata", name+".txt")
	if os.Getenv("DBMIGRATE_UPDATE_GOLDEN") != "" {
		require.NoError(t, os.WriteFile(path, []byte(seen), 0o600))
	}
	recorded, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, string(recorded), seen)
}
