package mysql_test

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

// absent marks a feature that one of the servers does not have.
const absent = "-"

// pulledColumns has a column for each feature in the manuals, and the field that a pull writes for it on MySQL and, if that
// differs, on MariaDB. The fields follow Prisma's source, since its WebAssembly engine cannot read these servers.
var pulledColumns = []struct{ sql, mysql, maria string }{
	{"TINYINT(1) DEFAULT 1", "Boolean? @default(true)", ""},
	{"TINYINT(1) DEFAULT 2", "Int? @default(2) @db.TinyInt", ""},
	{"TINYINT(1) UNSIGNED DEFAULT 0", "Int? @default(0) @db.UnsignedTinyInt", "Boolean? @default(false)"},
	{"TINYINT(1) ZEROFILL", "Boolean?", ""},
	{"SMALLINT(3) ZEROFILL DEFAULT 7", "Int? @default(7) @db.SmallInt", ""},
	{"MEDIUMINT UNSIGNED", "Int? @db.UnsignedMediumInt", ""},
	{"INT(5) UNSIGNED ZEROFILL", "Int?", ""},
	{"INT DEFAULT (1 + 1)", `Int? @default(dbgenerated("(1 + 1)"))`, `Int? @default(dbgenerated("(1 + 1)"))`},
	{"INT DEFAULT (-5)", `Int? @default(dbgenerated("(-(5))"))`, "Int? @default(-5)"},
	{"INT DEFAULT (`id` * 2)", "Int? @default(dbgenerated(\"(`id` * 2)\"))", ""},
	{"BIGINT UNSIGNED DEFAULT 18446744073709551615", `BigInt? @default(dbgenerated("18446744073709551615")) @db.UnsignedBigInt`,
		`BigInt? @default(dbgenerated("(18446744073709551615)")) @db.UnsignedBigInt`},
	{"DECIMAL(8, 2) UNSIGNED DEFAULT 1.5", "Decimal? @default(1.50) @db.Decimal(8, 2)", ""},
	{"NUMERIC(6) ZEROFILL DEFAULT 3", "Decimal? @default(3) @db.Decimal(6, 0)", ""},
	{"FLOAT(7, 4) DEFAULT 1.25", "Float? @default(1.2500) @db.Float", ""},
	{"FLOAT(30)", "Float?", ""},
	{"DOUBLE(9, 2) UNSIGNED", "Float?", ""},
	{"DOUBLE DEFAULT 1e-20", "Float? @default(0.00000000000000000001)", ""},
	{"DOUBLE DEFAULT (RAND()) INVISIBLE", `Float? @default(dbgenerated("rand()"))`, `Float? @default(dbgenerated("(rand())"))`},
	{"BIT(1) DEFAULT 1", `Boolean? @default(dbgenerated("b'1'")) @db.Bit(1)`, `Boolean? @default(dbgenerated("(b'1')")) @db.Bit(1)`},
	{"BIT(9) DEFAULT 5", `Bytes? @default(dbgenerated("b'101'")) @db.Bit(9)`, `Bytes? @default(dbgenerated("(b'101')")) @db.Bit(9)`},
	{"YEAR DEFAULT 0", "Int? @default(0) @db.Year", ""},
	{"DATE DEFAULT '0000-00-00'", `DateTime? @default(dbgenerated("'0000-00-00'")) @db.Date`,
		`DateTime? @default(dbgenerated("('0000-00-00')")) @db.Date`},
	{"DATE DEFAULT (CURRENT_DATE)", `DateTime? @default(dbgenerated("(curdate())")) @db.Date`, ""},
	{"DATE DEFAULT (NOW())", `DateTime? @default(dbgenerated("(now())")) @db.Date`, "DateTime? @default(now()) @db.Date"},
	{"TIME(2) DEFAULT '-100:00'", `DateTime? @default(dbgenerated("'-100:00:00.00'")) @db.Time(2)`,
		`DateTime? @default(dbgenerated("('-100:00:00.00')")) @db.Time(2)`},
	{"DATETIME(6) DEFAULT NOW(6) ON UPDATE NOW(6)", "DateTime? @default(now()) @db.DateTime(6)", ""},
	{"DATETIME DEFAULT (UTC_TIMESTAMP()) ON UPDATE NOW()", `DateTime? @default(dbgenerated("'utc_timestamp()'")) @db.DateTime(0)`,
		`DateTime? @default(dbgenerated("(utc_timestamp())")) @db.DateTime(0)`},
	{"TIMESTAMP NULL ON UPDATE NOW()", "DateTime? @db.Timestamp(0)", ""},
	{"TIMESTAMP NULL DEFAULT '2020-01-02' ON UPDATE NOW()", `DateTime? @default(dbgenerated("'2020-01-02 00:00:00'")) @db.Timestamp(0)`,
		`DateTime? @default(dbgenerated("('2020-01-02 00:00:00')")) @db.Timestamp(0)`},
	{"CHAR(0)", "String? @db.Char(0)", ""},
	{"NATIONAL CHAR(3) BINARY DEFAULT 'é'", `String? @default("é") @db.Char(3)`, ""},
	{"CHAR(36) CHARACTER SET ascii DEFAULT (UUID()) COMMENT 'it''s'", `String? @default(dbgenerated("(uuid())")) @db.Char(36)`, ""},
	{"CHAR(36) DEFAULT (UUID()) INVISIBLE", `String? @default("uuid()") @db.Char(36)`,
		`String? @default(dbgenerated("(uuid())")) @db.Char(36)`},
	{"VARCHAR(9) DEFAULT 'NULL'", "String? @db.VarChar(9)", `String? @default("NULL") @db.VarChar(9)`},
	{`VARCHAR(9) DEFAULT 'a''''b\\\\c'`, `String? @default("a'b\\c") @db.VarChar(9)`, `String? @default("a''b\\\\\\c") @db.VarChar(9)`},
	{`VARCHAR(9) DEFAULT 'a\r\nb'`, `String? @default("a\r\nb") @db.VarChar(9)`, `String? @default("a\\r\nb") @db.VarChar(9)`},
	{"VARCHAR(9) COLLATE latin1_german2_ci DEFAULT ''", `String? @default("") @db.VarChar(9)`, ""},
	{"VARCHAR(9) DEFAULT (CONCAT('a', 'b'))", `String? @default(dbgenerated("(concat(_utf8mb4\\'a\\',_utf8mb4\\'b\\'))")) @db.VarChar(9)`,
		`String? @default(dbgenerated("(concat('a','b'))")) @db.VarChar(9)`},
	{"VARCHAR(9) COMPRESSED", absent, "String? @db.VarChar(9)"},
	{"VARCHAR(9) AS (CONCAT(id, 'é'))", "String? @db.VarChar(9)", ""},
	{"TINYTEXT CHECK (`#` <> '')", "String? @db.TinyText", ""},
	{"TEXT DEFAULT ('é''x')", `String? @default(dbgenerated("(_utf8mb4\\'Ã©\\\\\\'x\\')")) @db.Text`, `String? @default("é'x") @db.Text`},
	{"MEDIUMTEXT COMPRESSED", absent, "String? @db.MediumText"},
	{"LONG VARCHAR", "String? @db.MediumText", ""},
	{"BINARY(4) DEFAULT 0x0100ff02", `Bytes? @default(dbgenerated("0x01")) @db.Binary(4)`,
		`Bytes? @default(dbgenerated("('\u0001\\0?\u0002')")) @db.Binary(4)`},
	{"VARBINARY(4) DEFAULT 'ab'", `Bytes? @default(dbgenerated("0x6162")) @db.VarBinary(4)`,
		`Bytes? @default(dbgenerated("('ab')")) @db.VarBinary(4)`},
	{"BINARY(16) DEFAULT (UNHEX(REPLACE(UUID(), '-', '')))",
		`Bytes? @default(dbgenerated("(unhex(replace(uuid(),_utf8mb4\\'-\\',_utf8mb4\\'\\')))")) @db.Binary(16)`,
		`Bytes? @default(dbgenerated("(unhex(replace(uuid(),'-','')))")) @db.Binary(16)`},
	{"BLOB DEFAULT (X'ff00')", `Bytes? @default(dbgenerated("(0xff00)")) @db.Blob`, `Bytes? @default(dbgenerated("(X'ff00')")) @db.Blob`},
	{"SET('a', 'b c') COLLATE utf8mb4_bin DEFAULT 'a,b c'", `String? @default("a,b c")`, ""},
	{"ENUM('a', '1', '', '-') DEFAULT '1'", `Signs? @default(dbgenerated("1"))`, ""},
	{"ENUM('a', '1', '', '-') DEFAULT '-'", `Signs? @default(dbgenerated("-"))`, ""},
	{"ENUM('a', '1', '', '-') DEFAULT ''", "Signs? @default(EMPTY_ENUM_VALUE)", ""},
	{`ENUM('a,b', 'c\\d', 'it''s', '"q"') DEFAULT 'it''s'`, "Marks? @default(it_s)", ""},
	{"JSON DEFAULT ('[]')", `Json? @default(dbgenerated("(_utf8mb4\\'[]\\')"))`, `String? @default("[]") @db.LongText`},
	{"JSON DEFAULT (JSON_OBJECT())", `Json? @default(dbgenerated("(json_object())"))`,
		`String? @default(dbgenerated("(json_object())")) @db.LongText`},
	{"POINT SRID 4326", `Unsupported("point")?`, absent},
	{"POINT DEFAULT (POINT(0, 0))", `Unsupported("point")? @default(dbgenerated("(point(0,0))"))`, ""},
	{"GEOMETRYCOLLECTION", `Unsupported("geomcollection")?`, `Unsupported("geometrycollection")?`},
	{"UUID DEFAULT UUID()", absent, `Unsupported("uuid")? @default(dbgenerated("(uuid())"))`},
	{"INET6 DEFAULT '::1'", absent, `Unsupported("inet6")? @default(dbgenerated("('::1')"))`},
}

const pulledEnums = `
enum Signs {
  a
  // 1 @map("1")
  EMPTY_ENUM_VALUE @map("")
  // - @map("-")
}
enum Marks {
  a
  b
  c__d @map("c\\\\d")
  it_s @map("it's")
  q
}`

func isMariaDB(t *testing.T, d pushtest.Database) bool {
	return strings.Contains(d.Query(t, "SELECT VERSION()")[0][0], "MariaDB")
}

// byHand runs SQL under a lenient mode, as older databases were made.
func byHand(t *testing.T, d pushtest.Database, script string) {
	t.Helper()
	dbtest.Exec(t, d.URL, "SET sql_mode = ''; "+script)
}

// definitions has each line of SHOW CREATE TABLE.
func definitions(t *testing.T, d pushtest.Database, tables ...string) (lines []string) {
	for _, table := range tables {
		for line := range strings.Lines(dbtest.Query(t, d.URL, "SHOW CREATE TABLE "+table)[0][1]) {
			lines = append(lines, strings.Trim(line, " ,\n"))
		}
	}
	return lines
}

func TestPulledColumnsPlanNothingAndOutliveChanges(t *testing.T) {
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) pushtest.Database) {
		d := newDatabase(t)
		db, maria := d.Open(t), isMariaDB(t, d)
		var columns, fields, required []string
		for i, c := range pulledColumns {
			field, name := c.mysql, fmt.Sprint("c", i)
			if maria {
				field = cmp.Or(c.maria, field)
			}
			if field == absent {
				continue
			}
			columns, fields = append(columns, name+" "+strings.ReplaceAll(c.sql, "#", name)), append(fields, name+" "+field)
			// MariaDB has no required generated column.
			if !maria || !strings.Contains(c.sql, " AS ") {
				field = strings.Replace(field, "?", "", 1)
			}
			required = append(required, name+" "+field)
		}
		byHand(t, d, "CREATE TABLE T (id INT PRIMARY KEY, "+strings.Join(columns, ", ")+") COLLATE utf8mb4_general_ci")
		before, pulled := definitions(t, d, "T"), model(strings.Join(fields, "\n"))+pulledEnums
		require.Empty(t, d.Converge(t, db, pulled, push.Options{}).Statements)

		result := d.Converge(t, db, model(strings.Join(required, "\n")+"\nextra Int?")+pulledEnums, push.Options{})
		require.GreaterOrEqual(t, strings.Count(strings.Join(result.Statements, "\n"), "MODIFY"), len(fields)-1)
		d.Converge(t, db, pulled, push.Options{})
		assert.Equal(t, before, definitions(t, d, "T"))
	})
}

func TestPulledDefaultsMeanTheSameOnANewDatabase(t *testing.T) {
	d := pushtest.MySQL(t)
	d.Converge(t, d.Open(t), model(`flag Flag @default(dbgenerated("1"))
		note String @default(dbgenerated("(_utf8mb4\\'Ã©\\\\\\'x\\')")) @db.Text`)+
		"\nenum Flag {\nno @map(\"0\")\nyes @map(\"1\")\n}", push.Options{})
	assert.Equal(t, [][]string{{"1", "é'x"}}, d.Query(t, "INSERT INTO T (id) VALUES (1); SELECT flag, note FROM T"))
}

const (
	pulledTablesSQL = `
CREATE TABLE shop (id SERIAL, code VARCHAR(20) NOT NULL, made INT NOT NULL, about TEXT, place POINT NOT NULL,
  hidden INT INVISIBLE, ` + "`2024`" + ` INT,
  PRIMARY KEY (code(8), made DESC), UNIQUE code_a (code), UNIQUE code_b (code), KEY prefix (about(10), made DESC) COMMENT 'why',
  KEY hashed (made) USING HASH, FULLTEXT words (about), SPATIAL KEY near (place), CONSTRAINT recent CHECK (made > 1900)
) ROW_FORMAT = COMPRESSED KEY_BLOCK_SIZE = 8 STATS_PERSISTENT = 1 AUTO_INCREMENT = 70 COMMENT 'shops' CHARACTER SET latin1;
CREATE TABLE sale (id INT AUTO_INCREMENT INVISIBLE PRIMARY KEY, shop BIGINT UNSIGNED, note INT,
  FOREIGN KEY (shop) REFERENCES shop (id) ON DELETE RESTRICT ON UPDATE RESTRICT, FOREIGN KEY (shop) REFERENCES shop (id));
CREATE TABLE yearly (id INT, year INT, PRIMARY KEY (id, year)) PARTITION BY HASH (year) PARTITIONS 2;
CREATE TABLE heap (id INT PRIMARY KEY, a INT, KEY a (a)) ENGINE MEMORY;
CREATE TABLE journal (line VARCHAR(9)) ENGINE MyISAM CHECKSUM 1`

	pulledTables = `
model shop {
  id     BigInt  @unique(map: "id") @default(autoincrement()) @db.UnsignedBigInt
  code   String  @unique(map: "code_a") @db.VarChar(20)
  made   Int
  about  String? @db.Text
  place  Unsupported("point")
  hidden Int?
  // 2024 Int? @map("2024")
  sale   sale[]
  @@id([code(length: 8), made])
  @@index([about(length: 10), made(sort: Desc)], map: "prefix")
  @@index([made], map: "hashed")
  @@index([place(length: 32)], map: "near")
  @@fulltext([about], map: "words")
}
model sale {
  id    Int     @id
  shop  BigInt? @db.UnsignedBigInt
  note  Int?
  owner shop?   @relation(fields: [shop], references: [id], onDelete: Restrict, onUpdate: Restrict, map: "sale_ibfk_1")
  @@index([shop], map: "shop")
}
model yearly {
  id   Int
  year Int
  @@id([id, year])
}
model heap {
  id Int  @id
  a  Int?
  @@index([a], map: "a")
}
model journal {
  line String? @db.VarChar(9)
  @@ignore
}`
)

func TestPulledTablesPlanNothingAndOutliveChanges(t *testing.T) {
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) pushtest.Database) {
		d := newDatabase(t)
		db := d.Open(t)
		byHand(t, d, pulledTablesSQL)
		if isMariaDB(t, d) {
			byHand(t, d, `ALTER TABLE shop ALTER INDEX prefix IGNORED; CREATE SEQUENCE numbers;
				CREATE TABLE audited (id INT PRIMARY KEY) WITH SYSTEM VERSIONING`)
		} else {
			byHand(t, d, `ALTER TABLE shop ALTER INDEX prefix INVISIBLE, ADD KEY mixed (made, (LOWER(code))),
  ALTER CHECK recent NOT ENFORCED;
				ALTER TABLE shop DROP KEY words; ALTER TABLE shop ADD FULLTEXT words (about) WITH PARSER ngram`)
		}
		tables := []string{"shop", "sale", "yearly", "heap", "journal"}
		before := definitions(t, d, tables...)
		require.Empty(t, d.Converge(t, db, pulledTables, push.Options{}).Statements)

		changed := regexp.MustCompile(`model \w+ \{`).ReplaceAllString(pulledTables, "$0\nextra Int?\n@@index([extra])")
		changed = strings.NewReplacer(
			"@db.Text", "@db.MediumText", "note  Int?", "note Int?\n@@index([shop, note])", "onDelete: Restrict", "onDelete: Cascade",
		).Replace(changed)
		d.Converge(t, db, changed, push.Options{})
		d.Converge(t, db, pulledTables, push.Options{})
		assert.ElementsMatch(t, before, definitions(t, d, tables...))
	})
}

func TestSystemVersionedTableIsRefusedByName(t *testing.T) {
	d := pushtest.MariaDB(t)
	d.Query(t, "CREATE TABLE T (id INT PRIMARY KEY) WITH SYSTEM VERSIONING")
	_, err := d.New(t, model("a Int?"), push.Options{}).Plan(t.Context(), d.Open(t))
	assert.ErrorContains(t, err, "table T is system-versioned")
}
