package sqlmask

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// marked is the part of a sample that must be masked. Nothing else may change.
var marked = regexp.MustCompile(`«[^»]*»`)

func unmark(sample string) (sql, want string) {
	return strings.NewReplacer("«", "", "»", "").Replace(sample), marked.ReplaceAllLiteralString(sample, Mask)
}

var samples = map[sqlscan.Dialect][]string{
	sqlscan.PostgreSQL: {
		`CREATE ROLE a LOGIN PASSWORD «'it''s'» VALID UNTIL 'infinity'`,
		`ALTER ROLE a password «'x\'»; ALTER ROLE b PASSWORD «E'y\'z'»; ALTER ROLE c PASSWORD «U&'z'»; ALTER ROLE d PASSWORD NULL`,
		"ALTER ROLE a PASSWORD /* new */ -- one\r\n\t«$p$it's;\nlong$p$»;",
		"ALTER ROLE a PASSWORD «'one'\n'two'»",
		`ALTER ROLE a PASSWORD «''»; ALTER ROLE b PASSWORD «"pw"»; CREATE USER c WITH ENCRYPTED PASSWORD «bare-word» LOGIN`,
		"ALTER ROLE a PASSWORD «'it's not escaped'»;\nALTER ROLE b PASSWORD «'next'»",
		"SELECT 'stray;\nALTER ROLE b PASSWORD «'next'»",
		"-- It's gone: ALTER ROLE a PASSWORD «'old'»\n/* postgres://u:«pw»@h */",
		"COPY t FROM stdin;\nit's\tpostgres://u:«pw»@h\n\\.\nALTER ROLE a PASSWORD «'!x'»",
		"\\set pw «'x y'»\nALTER ROLE a PASSWORD :'pw'",
		`CREATE USER MAPPING FOR a SERVER s OPTIONS (password «'x'», "user" 'u', "sslpassword" «'y'»)`,
		`ALTER DATABASE d SET app.db_password TO «'x'»; SELECT make(admin_password => «'y'»)`,

		`CONNECTION 'host=h password=«hunter2» dbname=d'`,
		`SELECT dblink_connect('host = h password = «''a b''» user=u'), 'Server=s; PWD=«{a;b}»'`,
		`CONNECTION 'postgres://u:«p@s/s»@h/d'`,
		`CONNECTION 'postgres://h/d?password=«a&b»'`,
		`CONNECTION 'postgres://h/d?user=u&password=«a&b=c#d»&sslmode=require&sslpassword=«e»'`,
		`COPY t FROM PROGRAM 'PGPASSWORD=«x» psql'`,

		`DO $$ BEGIN EXECUTE 'ALTER ROLE a PASSWORD «''hunter2''»'; END $$`,
		`DO 'BEGIN EXECUTE ''ALTER ROLE a PASSWORD «''''x''''»''; END'`,
		`DO $$ BEGIN EXECUTE format('CREATE ROLE %I PASSWORD %L VALID UNTIL %L', f('a', 1) || '_b', «'x'», 'infinity'); END $$`,
		`DO $$ BEGIN EXECUTE format($f$ALTER ROLE %2$I PASSWORD '%1$s'$f$, «'x'» || «'y'», 'a'); END $$`,
		`SELECT dblink_connect(format('host=%s password=%s', 'h', «'x'»)), format('postgres://%s:%s@h', 'u', «'y'»)`,
		`DO $$ BEGIN EXECUTE 'create role ' || 'a' || ' login password ' || quote_literal(«'x'») || ' valid until ''2040-01-01'''; END $$`,
		`DO $$ BEGIN EXECUTE 'ALTER ROLE a PASSWORD ''' || «'x'» || ''''; END $$`,
		`DO $$ DECLARE who text := 'a'; first text := «$p$x$p$»; pw text := first;
			BEGIN EXECUTE format('ALTER ROLE %I PASSWORD %L', who, pw); END $$`,
		`DO $$ DECLARE t text := 'ALTER ROLE a PASSWORD %L'; BEGIN EXECUTE format(t, «'x'»); END $$`,
		`DO $$ BEGIN FOR r IN SELECT * FROM (VALUES («'x'»)) v(pw) LOOP EXECUTE format('ALTER ROLE a PASSWORD %L', r.pw); END LOOP; END $$;
			UPDATE t r SET pw = 'shown'`,
		`SET app.k = «'x'»; SELECT set_config('app.k', «'y'», false);
			DO $$ BEGIN EXECUTE format('ALTER ROLE a PASSWORD %L', current_setting('app.k')); END $$; SELECT 'shown'`,
		`CREATE FUNCTION s.login(pw text) RETURNS void
			AS $$ BEGIN EXECUTE 'ALTER ROLE a PASSWORD ' || quote_literal(pw); END $$ LANGUAGE plpgsql;
			SELECT s.login(«'x'»); SELECT other('shown')`,
		`DO $$ DECLARE s text := 'ALTER ROLE a PASSWORD '; BEGIN s := s || quote_literal(«'x'»); EXECUTE s; END $$`,
		`DO $$ DECLARE db_password text DEFAULT «'x'»; BEGIN EXECUTE concat_ws(' ', 'ALTER ROLE a PASSWORD', quote_literal(«'y'»)); END $$`,
		`SELECT set_config('app.db_password', «'x'», false), dblink_connect('postgres://' || 'u' || ':' || «'y'» || '@h/d')`,
		`WITH c AS (SELECT «'x'» AS k) SELECT dblink_connect('host=h password=' || k) FROM c`,
		"ALTER ROLE a PASSWORD = «'x'»; ALTER ROLE a PASSWORD «`y`»; GRANT ALL ON password TO a",

		`CREATE TABLE "User" ("password" TEXT NOT NULL DEFAULT '', password "Hash" DEFAULT 'none'); CREATE ROLE password LOGIN`,
		`UPDATE users SET kind='x', password=NULL WHERE kind = 'password' AND password = 'row'`,
		`CREATE TYPE login AS ENUM ('password', 'PASSWORD', 'key'); INSERT INTO password (a) VALUES ('https://h:80/a')`,
		`SELECT 'Reset your password ' || 'now', format('Your password %s', 'expired'); GRANT SELECT (password) ON password_resets TO a`,
		`DO $$ BEGIN PERFORM enqueue('forgot_password', 'shown'); END $$`,
		`CREATE FUNCTION f() RETURNS void AS $$ BEGIN password = lower(x); END $$; ALTER TABLE t RENAME password TO hash`,
	},
	sqlscan.MySQL: {
		`CREATE USER 'a'@'%' IDENTIFIED BY «'x\'y'», b IDENTIFIED BY «"z"», c IDENTIFIED BY «''», d IDENTIFIED BY RANDOM PASSWORD ACCOUNT LOCK`,
		`ALTER USER a IDENTIFIED WITH caching_sha2_password BY «'x'» REPLACE «'y'» PASSWORD EXPIRE PASSWORD_LOCK_TIME 2`,
		`CREATE USER a IDENTIFIED WITH 'caching_sha2_password' AS «0x2441»,
			b IDENTIFIED VIA ed25519 USING PASSWORD(«'x'») OR pam USING «'y'»`,
		"/*!80000 GRANT ALL ON *.* TO a IDENTIFIED BY PASSWORD «'*AB'» */; # IDENTIFIED BY «'old'»",
		`SET PASSWORD FOR 'a'@'%' = «'x'» REPLACE «'w'»; SET PASSWORD FOR a@127.0.0.1 = PASSWORD(«'y'»)`,
		`CHANGE REPLICATION SOURCE TO SOURCE_USER = 'u', SOURCE_PASSWORD = «'x'»; START REPLICA USER = 'u' PASSWORD = «'y'»`,
		`CREATE SERVER s FOREIGN DATA WRAPPER mysql OPTIONS (PASSWORD «'x'»); CREATE TABLE t (a int) CONNECTION = 'mysql://u:«x»@h/d/t'`,
		`SET @pw = «'x'»; SET @s = CONCAT('CREATE USER a IDENTIFIED BY ''', @pw, ''''); PREPARE s FROM @s; SELECT 'shown'`,
		`SET @s = CONCAT('CREATE USER a IDENTIFIED BY ', QUOTE(«'x'»), ' ACCOUNT LOCK'); PREPARE p FROM "ALTER USER a IDENTIFIED BY «'y'»"`,
		`CREATE PROCEDURE login(pw text) BEGIN DO 1; SET @s = CONCAT('ALTER USER a IDENTIFIED BY ', QUOTE(pw)); END; CALL login(«'x'»)`,
		"DELIMITER //\nCREATE PROCEDURE p() BEGIN DECLARE k text DEFAULT «'x'»; SET @s = CONCAT('SET PASSWORD = ', QUOTE(k)); END//\n" +
			"DELIMITER ;\nUPDATE t SET k = 'shown'",
		"CREATE TABLE t (`password` varchar(9) COMMENT 'the password', identified bool, KEY password (password(9)))",
	},
}

func TestOnlyPasswordsAreMasked(t *testing.T) {
	for syntax, list := range samples {
		for _, sample := range list {
			sql, want := unmark("SELECT 1;\n" + sample + ";\nSELECT 2;\n")
			assert.Equal(t, want, New(syntax, sql).SQL(sql))
		}
	}
}

func TestAPasswordIsFollowedFromScriptToScript(t *testing.T) {
	const routine = `CREATE PROCEDURE login(text) AS $$ BEGIN EXECUTE format('ALTER ROLE a PASSWORD %L', $1); END $$`
	assert.Equal(t, "CALL login([secret])", New(sqlscan.PostgreSQL, routine, "CALL login('x')").SQL("CALL login('x')"))
}

func TestMessagesThatQuoteSQLAreMasked(t *testing.T) {
	for _, sample := range []string{
		"It's this: CREATE ROLE a PASSWORD «'cut sh…»\nNothing was committed.",
		`ALTER ROLE a PASSWORD «"pw"»; EXECUTE 'ALTER ROLE a PASSWORD «''x'''»; CONNECTION 'host=h password=«x» dbname=d'`,
		`CREATE USER a IDENTIFIED BY «'x\'y'»; SET PASSWORD FOR a = «'x'»; MASTER_PASSWORD = «'x'»`,
		`url = "postgres://u:«pw»@h/d", or "mysql://h/d?password=«a&b»"`,
		`password authentication failed for user "app"`,
		`column "password" of relation "t" does not exist`,
		`Access denied for user 'app'@'localhost' (using password: YES)`,
	} {
		text, want := unmark(sample)
		assert.Equal(t, want, Text(text))
		assert.Equal(t, want, Text(want))
	}
}

func TestAServerCannotRepeatAPassword(t *testing.T) {
	masker := New(sqlscan.PostgreSQL, `ALTER ROLE a PASSWORD "pass"; ALTER ROLE b PASSWORD 'correct horse battery'`)
	text, want := unmark(`a correct syntax error at or near ""«pass»"" in a password, and near '«correct hor»' at line 1`)
	assert.Equal(t, want, masker.Message(text))
}

func FuzzAMarkedPasswordIsNeverShown(f *testing.F) {
	for syntax, list := range samples {
		for _, sample := range list {
			sql, _ := unmark(sample)
			f.Add(uint8(syntax), sql)
		}
	}
	f.Fuzz(func(t *testing.T, dialect uint8, rest string) {
		const password = "Kq7#Zw2!Lp"
		sql := "ALTER USER a PASSWORD '" + password + "';\n" + strings.ReplaceAll(rest, password, "")
		masker := New(sqlscan.Dialect(dialect%3), sql)
		for _, shown := range []string{masker.SQL(sql), masker.Message(sql), Text(sql)} {
			require.NotContains(t, shown, password)
		}
	})
}
