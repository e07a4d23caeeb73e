package scriptreview_test

import "strings"

// shop is deployed first. spare is empty, and users.unused is NULL in every row.
const shop = `CREATE TABLE users (id int PRIMARY KEY, name varchar(20), score decimal(5,2), unused int);
CREATE TABLE posts (id int PRIMARY KEY, author int, FOREIGN KEY (author) REFERENCES users (id) ON DELETE CASCADE);
CREATE TABLE likes (post int NOT NULL, FOREIGN KEY (post) REFERENCES posts (id) ON DELETE CASCADE);
CREATE TABLE notes (id int, body varchar(20)); CREATE TABLE spare (id int, body varchar(20));
INSERT INTO users VALUES (1, 'Alexandra', 1.5, NULL), (2, 'Bo', 2, NULL), (3, NULL, NULL, NULL);
INSERT INTO posts VALUES (1, 1), (2, NULL); INSERT INTO likes VALUES (1), (2), (2); INSERT INTO notes VALUES (1, '007'), (2, '8');`

// Each case is some pending scripts, with | between them, and their losses.
var everywhere = map[string]string{
	"DROP TABLE notes; DROP TABLE spare; DROP TABLE IF EXISTS nothing":                                         "notes=2",
	"ALTER TABLE users DROP COLUMN name; ALTER TABLE users DROP unused":                                        "users.name=2",
	"-- DROP TABLE notes;\nSELECT 'DROP TABLE notes'; DELETE FROM notes WHERE id = 1":                          "",
	"CREATE TABLE made (a int); INSERT INTO made VALUES (1) | ALTER TABLE made ADD b int; DROP TABLE made":     "",
	"ALTER TABLE notes RENAME TO memos | ALTER TABLE memos RENAME COLUMN body TO b | ALTER TABLE memos DROP b": "memos.b=2",
	"ALTER TABLE notes RENAME TO memos; CREATE TABLE notes (a int) | DROP TABLE notes":                         "",
	"CREATE TABLE IF NOT EXISTS notes (a int); DROP TABLE notes":                                               "notes=2",
	"DELETE FROM users WHERE 1 = 1":                                                                       "users=3 posts=1 likes=1",
	"BEGIN; DELETE FROM notes; ROLLBACK":                                                                  "",
	"INSERT INTO spare SELECT * FROM notes | DROP TABLE spare":                                            "spare=2",
	"UPDATE users SET unused = id; ALTER TABLE users DROP unused":                                         "users.unused=3",
	"CREATE TABLE made AS SELECT * FROM notes; DROP TABLE made":                                           "",
	"CREATE TABLE made AS SELECT * FROM notes; DELETE FROM notes WHERE id > 0 | DROP TABLE made":          "made=2",
	"CREATE TABLE n AS SELECT id FROM notes; DROP TABLE notes; ALTER TABLE n RENAME TO notes":             "notes.body=2",
	"CREATE TABLE n AS SELECT * FROM notes WHERE id = 1; DROP TABLE notes; ALTER TABLE n RENAME TO notes": "notes=2",
}

const postgresShop = shop + `CREATE TYPE "Role" AS ENUM ('A', 'B'); CREATE DOMAIN rank AS "Role"; CREATE SCHEMA crm;
CREATE TABLE crm."Lead" (role "Role", rank rank); INSERT INTO crm."Lead" VALUES ('A', 'B');
CREATE TABLE shown (a int); CREATE VIEW v AS SELECT a FROM shown;`

var onPostgres = map[string]string{
	`TRUNCATE USERS CASCADE`: "users=3 posts=2 likes=3",
	`ALTER TABLE ONLY public.users ADD name int, DROP COLUMN "name"`:           "users.name=2",
	`DROP TABLE posts, shown CASCADE`:                                          "posts=2 shown=0",
	`DROP SCHEMA crm CASCADE`:                                                  "crm.Lead=1",
	`SET search_path = crm, public | DELETE FROM "Lead"`:                       "crm.Lead=1",
	`ALTER TYPE "Role" RENAME TO r; DROP TYPE r CASCADE`:                       "crm.Lead.role=1 crm.Lead.rank=1",
	`ALTER TABLE users ALTER score TYPE int, ALTER name TYPE text`:             "users.score:cast=1",
	`ALTER TABLE users ALTER name TYPE varchar(3) USING left(name,3)`:          "users.name:cast=1",
	`ALTER TABLE users ALTER name TYPE character varying(9)`:                   "",
	`ALTER TABLE notes ALTER body TYPE int USING body::integer`:                "notes.body:cast=1",
	`CREATE FUNCTION f() RETURNS void LANGUAGE sql AS $$ DELETE FROM notes $$`: "",
	`WITH gone AS (DELETE FROM notes WHERE id > 0 RETURNING *)
	INSERT INTO spare SELECT * FROM gone; TRUNCATE spare`: "spare=2",
	`BEGIN; CREATE TYPE "Role_new" AS ENUM ('A'); ALTER TABLE crm."Lead" ALTER role TYPE "Role_new" USING (role::text::"Role_new");
	COMMIT`: "",
}

var onMySQL = map[string]string{
	"ALTER TABLE `users` MODIFY `score` INTEGER NULL, MODIFY name VARCHAR(9)":              "users.score:cast=1",
	"ALTER TABLE notes CHANGE body id2 INT, CHANGE id body BIGINT":                         "notes.body:cast=1",
	"ALTER TABLE notes MODIFY body ENUM('007', '8') CHARACTER SET latin1":                  "",
	"ALTER TABLE users DROP COLUMN NAME, ADD COLUMN name INT, ADD KEY k (score)":           "users.name=2",
	"RENAME TABLE notes TO x, spare TO notes, x TO spare; TRUNCATE notes":                  "",
	"SET foreign_key_checks = 0; DELETE FROM users":                                        "users=3",
	"CREATE TABLE made (a int); DROP TABLE IF EXISTS spare, made, nothing; TRUNCATE notes": "notes=2",
}

func redefine(keys, name string) string {
	return "PRAGMA defer_foreign_keys=ON; PRAGMA foreign_keys=" + keys + `;
		CREATE TABLE "new_users" ("id" INTEGER PRIMARY KEY, "name" ` + name +
		`); INSERT INTO "new_users" ("id", "name") SELECT "id", coalesce("name", '') AS "name" FROM "users"; DROP TABLE "users";
		ALTER TABLE "new_users" RENAME TO "users"; PRAGMA foreign_keys=ON;`
}

var onSQLite = map[string]string{
	redefine("OFF", "TEXT"): "users.score=2",
	redefine("ON", "TEXT"):  "posts=1 likes=1 users.score=2",

	strings.Repeat(redefine("OFF", "TEXT")+"|", 2) + "ALTER TABLE USERS DROP [name]": "users.score=2 users.name=2",

	`ALTER TABLE notes RENAME TO o; CREATE TABLE notes (id, body INT);
	INSERT INTO notes SELECT * FROM o; DROP TABLE o`: "notes.body:cast=1",
}
