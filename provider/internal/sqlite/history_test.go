package sqlite_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlite"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

const (
	family = `CREATE TABLE parent (id INTEGER PRIMARY KEY); CREATE TABLE child (parent REFERENCES parent ON DELETE CASCADE);
CREATE TRIGGER noted AFTER INSERT ON child BEGIN SELECT CASE WHEN 1 THEN ';' END; SELECT 2; END;
INSERT INTO parent VALUES (1), (2); INSERT INTO child VALUES (1), (2);`
	rebuild = `PRAGMA defer_foreign_keys=ON; PRAGMA foreign_keys=OFF;
CREATE TABLE next (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO next (id) SELECT id FROM parent;
DROP TABLE parent; ALTER TABLE next RENAME TO parent; PRAGMA foreign_keys=ON;
`
)

func TestScriptsGetTheForeignKeysThatTheyAskFor(t *testing.T) {
	for name, c := range map[string]struct{ script, failure, children, columns string }{
		"a rebuild":           {rebuild, "", "2", "2"},
		"a cascade":           {"DELETE FROM parent WHERE id = 1; VACUUM", "", "1", "1"},
		"both":                {rebuild + "DELETE FROM parent WHERE id = 1", "", "1", "2"},
		"its own transaction": {"PRAGMA foreign_keys = 0; BEGIN; DROP TABLE parent; COMMIT;", "", "2", "0"},
		"a failure":           {rebuild + "CREATE INDEX i ON nowhere (id)", "line 4", "2", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			d := pushtest.SQLite(t)
			folder := &history.Folder{Migrations: []history.Migration{history.NewMigration("1", family), history.NewMigration("2", c.script)}}
			deploy, err := formats.NewDeploy(sqlite.Dialect{}, folder, history.Options{}, formats.Settings{})
			require.NoError(t, err)
			finished := "2"
			if _, err = deploy.Apply(t.Context(), d.Open(t)); c.failure != "" {
				require.ErrorContains(t, err, c.failure)
				finished = "1"
			} else {
				require.NoError(t, err)
			}
			assert.Equal(t, [][]string{{c.children, c.columns, finished}}, d.Query(t,
				"SELECT (SELECT count(*) FROM child), (SELECT count(*) FROM pragma_table_info('parent')), count(finished_at) FROM _prisma_migrations"))
		})
	}
}

// Whatever the text, the statements are parts of it, in order.
func FuzzSplit(f *testing.F) {
	for _, seed := range []string{family, rebuild, "", ";;", "'", "/* ; ", "[a;b] `;` -- ;\r\n;", "CREATE TRIGGER ; END", "\xff;"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		splitter := sqlite.Dialect{}.Split(script, catalog.Name{})
		script, _ = sqlscan.SQLite.EndCommentsWithLF(script)
		for statement, err := range history.Statements(splitter) {
			if err == nil && !strings.HasPrefix(statement.SQL, "PRAGMA") {
				var found bool
				_, script, found = strings.Cut(script, statement.SQL)
				require.True(t, found, statement.SQL)
			}
		}
	})
}
