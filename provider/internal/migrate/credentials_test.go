package migrate

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPasswordsInSQLAreMasked(t *testing.T) {
	for sql, want := range map[string]string{
		`CREATE ROLE a LOGIN PASSWORD 'it''s' VALID UNTIL 'infinity'`:        `CREATE ROLE a LOGIN PASSWORD [secret] VALID UNTIL 'infinity'`,
		`ALTER ROLE a password 'x\'; ALTER ROLE b PASSWORD E'y\'z';`:         `ALTER ROLE a password [secret]; ALTER ROLE b PASSWORD [secret];`,
		"ALTER ROLE a PASSWORD\r\n\t$p$it's$p$;":                             "ALTER ROLE a PASSWORD\r\n\t[secret];",
		`ALTER ROLE a PASSWORD ''; ALTER ROLE b PASSWORD 'x';`:               `ALTER ROLE a PASSWORD [secret]; ALTER ROLE b PASSWORD [secret];`,
		`CREATE USER a IDENTIFIED BY '', b IDENTIFIED BY 'x'`:                `CREATE USER a IDENTIFIED BY [secret], b IDENTIFIED BY [secret]`,
		`EXECUTE 'ALTER ROLE a PASSWORD ''hunter2''';`:                       `EXECUTE 'ALTER ROLE a PASSWORD [secret]';`,
		"Statement: CREATE ROLE a PASSWORD 'cut sh…\nNothing was committed.": "Statement: CREATE ROLE a PASSWORD [secret]\nNothing was committed.",
		`CREATE USER MAPPING FOR a SERVER s OPTIONS (password 'x')`:          `CREATE USER MAPPING FOR a SERVER s OPTIONS (password [secret])`,
		`CONNECTION 'host=h password=hunter2 dbname=d'`:                      `CONNECTION 'host=h password=[secret] dbname=d'`,
		`CONNECTION 'postgres://u:hunter2@h/d'`:                              `CONNECTION 'postgres://u:[secret]@h/d'`,
		`CREATE USER 'a'@'%' IDENTIFIED BY 'x\'y', b IDENTIFIED BY "z"`:      `CREATE USER 'a'@'%' IDENTIFIED BY [secret], b IDENTIFIED BY [secret]`,
		`ALTER USER a IDENTIFIED WITH caching_sha2_password BY 'x'`:          `ALTER USER a IDENTIFIED WITH caching_sha2_password BY [secret]`,
		`SET PASSWORD FOR 'a'@'%' = 'x'; SET PASSWORD = PASSWORD('y')`:       `SET PASSWORD FOR 'a'@'%' = [secret]; SET PASSWORD = PASSWORD([secret])`,
	} {
		assert.Equal(t, want, maskCredentials(sql))
		assert.Equal(t, "SELECT 1;\n"+want+"\nSELECT 2;\n", maskCredentials("SELECT 1;\n"+sql+"\nSELECT 2;\n"))
	}
}

func TestAColumnNamedPasswordIsNoSecret(t *testing.T) {
	for _, sql := range []string{
		`CREATE TABLE "User" ("password" TEXT NOT NULL DEFAULT '', password text DEFAULT 'none')`,
		`UPDATE users SET kind='x', password=NULL WHERE kind = 'password'`,
		`CREATE TYPE login AS ENUM ('password', 'PASSWORD', 'key')`,
		`password authentication failed for user "app"`,
		`Access denied for user 'app'@'localhost' (using password: YES)`,
	} {
		assert.Equal(t, sql, maskCredentials(sql))
	}
}
