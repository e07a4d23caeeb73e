package mysql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// openWith connects to a server that has those variables as its own. It gives a session its values when it starts.
func openWith(t *testing.T, server *dbtest.MySQLServer, d pushtest.Database, variables map[string]string) session.Session {
	for name, value := range variables {
		dbtest.Exec(t, server.URL(""), "SET GLOBAL "+name+" = "+value)
		defer dbtest.Exec(t, server.URL(""), "SET GLOBAL "+name+" = DEFAULT")
	}
	return d.Open(t)
}

// manyToMany has an implicit relation between Song and a model of that name.
func manyToMany(name string) string {
	return fmt.Sprintf("model Song {\nid Int @id\nothers %s[]\n}\nmodel %[1]s {\nid Int @id\nsongs Song[]\n}\n", name)
}

func renaming(old, name string) push.Options {
	return push.Options{Options: plan.Options{Renames: map[string]string{old: name}}}
}

func requireRefusal(t *testing.T, d pushtest.Database, db session.Session, schema, text string) {
	t.Helper()
	before := d.Query(t, d.Fingerprint)
	_, err := d.New(t, schema, push.Options{AcceptDataLoss: true}).Apply(t.Context(), db)
	require.ErrorContains(t, err, text)
	require.Equal(t, before, d.Query(t, d.Fingerprint))
}

func TestServerThatRequiresPrimaryKeys(t *testing.T) {
	server := dbtest.OracleMySQL.Private(t, dbtest.Options{})
	d := pushtest.OnMySQL(t, server)
	db := openWith(t, server, d, map[string]string{"sql_require_primary_key": "ON"})
	deploy, err := formats.NewDeploy(mysql.Dialect{}, &history.Folder{}, history.Options{}, formats.Settings{})
	require.NoError(t, err)
	_, err = deploy.Apply(t.Context(), db)
	require.NoError(t, err, "the history's table has a primary key")
	d.Converge(t, db, manyToMany("Mood")+"model K {\na Int @id\nb Int\n}", push.Options{})
	d.Query(t,
		"INSERT INTO Song VALUES (1); INSERT INTO Mood VALUES (2); INSERT INTO _MoodToSong VALUES (2, 1); INSERT INTO K VALUES (1, 2)")

	d.Converge(t, db, manyToMany("Tone")+"model K {\na Int\nb Int @id\n}", renaming("Mood", "Tone"))
	assert.Equal(t, [][]string{{"1", "2"}}, d.Query(t, "SELECT A, B FROM _SongToTone"))
	requireRefusal(t, d, db, manyToMany("Tone")+"model K {\nb Int @unique\n}\nmodel New {\nid Int @id\n}",
		"table K would have no primary key")
	requireRefusal(t, d, db, manyToMany("Tone")+"model New {\nid Int @unique\n}", "table New would have no primary key")

	// This join table is older than the server's rule.
	d.Query(t, "ALTER TABLE _SongToTone DROP PRIMARY KEY; DROP TABLE K")
	assert.Empty(t, d.Converge(t, db, manyToMany("Tone"), push.Options{}).Statements)
	d.Converge(t, db, manyToMany("Mood"), renaming("Tone", "Mood"))
	assert.Equal(t, [][]string{{"2", "1"}}, d.Query(t, "SELECT A, B FROM _MoodToSong"))
}

func TestServerThatGeneratesPrimaryKeys(t *testing.T) {
	server := dbtest.OracleMySQL.Private(t, dbtest.Options{})
	for _, shown := range []string{"ON", "OFF"} {
		d := pushtest.OnMySQL(t, server)
		db := openWith(t, server, d, map[string]string{
			"sql_generate_invisible_primary_key": "ON", "sql_require_primary_key": shown,
			"show_gipk_in_create_table_and_information_schema": shown,
		})
		d.Converge(t, db, manyToMany("Mood")+"model K {\na Int @unique\n}", push.Options{})
		d.Query(t,
			"INSERT INTO Song VALUES (1); INSERT INTO Mood VALUES (2); INSERT INTO _MoodToSong VALUES (2, 1); INSERT INTO K VALUES (7)")
		pulled := manyToMany("Mood") + "model K {\nmy_row_id BigInt @id @db.UnsignedBigInt\na Int @unique\n}"
		assert.Empty(t, d.Converge(t, db, pulled, push.Options{}).Statements)

		d.Converge(t, db, manyToMany("Tone")+"model K {\na Int @unique\nb Int?\n}", renaming("Mood", "Tone"))
		assert.Equal(t, [][]string{{"1", "2", "1"}}, d.Query(t, "SELECT A, B, (SELECT my_row_id FROM K) FROM _SongToTone"))
		result := d.Converge(t, db, manyToMany("Tone")+"model L {\na Int @id\n}", renaming("K", "L"))
		assert.Contains(t, fmt.Sprint(result.Warnings), "L.my_row_id")
		assert.Equal(t, [][]string{{"7"}}, d.Query(t, "SELECT * FROM L"))
		requireRefusal(t, d, db, manyToMany("Tone")+"model L {\na Int @unique\n}", "table L cannot lose its primary key")
	}
}

func TestServerWithOtherDefaults(t *testing.T) {
	dbtest.EachPrivateMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		d := pushtest.OnMySQL(t, server)
		db := openWith(t, server, d, map[string]string{"default_storage_engine": "MyISAM", "explicit_defaults_for_timestamp": "OFF"})
		d.Converge(t, db, manyToMany("Mood")+model("at DateTime @db.Timestamp(0)"), push.Options{})
		assert.Equal(t, [][]string{{"2", ""}}, d.Query(t, `SELECT COUNT(*), (SELECT extra FROM information_schema.columns
			WHERE table_schema = DATABASE() AND column_name = 'at')
			FROM information_schema.referential_constraints WHERE constraint_schema = DATABASE()`))
	})
}

func TestNullThatTheServerWouldFillIsCountedAgain(t *testing.T) {
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) pushtest.Database) {
		for from, to := range map[string]string{
			"DateTime? @db.Timestamp(0)": "DateTime @db.Timestamp(0)", "Int? @unique": "Int @unique @default(autoincrement())",
		} {
			d := newDatabase(t)
			db := d.Open(t)
			d.Converge(t, db, model("c "+from+"\nn Int"), push.Options{})
			required := d.New(t, model("c "+to+"\nn BigInt"), push.Options{})
			_, err := required.Apply(t.Context(), intercepted{db, func(sql string, send func() error) error {
				if strings.HasPrefix(sql, "LOCK") {
					d.Query(t, "INSERT INTO T VALUES (1, NULL, 1)")
				}
				return send()
			}})
			assert.ErrorContains(t, err, "1 row would be NULL")
		}
	})
}

func TestRoutineThatCannotBeReadGetsAWarning(t *testing.T) {
	server := dbtest.MySQL(t)
	d := pushtest.OnMySQL(t, server)
	db := d.Open(t)
	d.Converge(t, db, model("a Int?"), push.Options{})
	dbtest.Exec(t, server.URL(d.Query(t, "SELECT DATABASE()")[0][0]), "CREATE PROCEDURE theirs() SELECT a FROM T")
	assert.Contains(t, fmt.Sprint(d.Converge(t, db, model(""), push.Options{}).Warnings), "procedure theirs was not checked")
}
