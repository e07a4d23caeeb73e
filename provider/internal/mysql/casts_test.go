package mysql_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

func model(fields string) string { return "model T {\nid Int @id\n" + fields + "\n}" }

// Each verdict is held against what the server then does: an approved cast runs, and a rejected one is not tried.
func TestCastVerdicts(t *testing.T) {
	const kept, lost, rejected = "", failure.Forbidden, failure.Permanent
	casts := []struct {
		from, to, value string
		verdict         failure.Kind
		after           string
	}{
		{"String?", "Int?", "'-12'", kept, "-12"},
		{"String?", "Int?", "'007'", lost, "7"},
		{"String?", "Int?", "'7 '", lost, "7"},
		{"String?", "Int?", "''", rejected, ""},
		{"String?", "Int?", "'1.5'", rejected, ""},
		{"String?", "Int?", "'2147483648'", rejected, ""},
		{"String?", "BigInt?", "'9007199254740993'", kept, "9007199254740993"},
		{"String?", "Float?", "'1e999'", rejected, ""},
		{"String?", "Decimal? @db.Decimal(3, 1)", "'1.25'", lost, "1.3"},
		{"String?", "String? @db.Char(5)", "'a '", lost, "a"},
		{"String?", "Json?", "'nope'", rejected, ""},
		{"String?", "Json?", "'[1, 2]'", kept, "[1, 2]"},
		{"String?", "DateTime?", "'2020-01-02 03:04:05.678'", kept, "2020-01-02 03:04:05.678"},
		{"String?", "DateTime?", "'2020-01-02'", lost, "2020-01-02 00:00:00.000"},
		{"String?", "DateTime?", "'2020-02-30'", rejected, ""},
		{"String?", "Bytes?", "'é'", kept, "é"},
		{"String? @db.Text", "String? @db.TinyText", "REPEAT('é', 128)", rejected, ""},
		{"Bytes?", "String?", "X'FF'", rejected, ""},
		{"Bytes?", "String?", "X'C3A9'", kept, "é"},
		{"Bytes?", "Bytes? @db.Binary(2)", "'a'", lost, "a\x00"},
		{"Json?", "String?", `'"é"'`, kept, `"é"`},
		{"Int?", "String? @db.VarChar(2)", "123", rejected, ""},
		{"Int?", "Int? @db.UnsignedInt", "-1", rejected, ""},
		{"Int?", "Int? @db.Year", "20", rejected, ""},
		{"Int?", "Float? @db.Float", "16777217", lost, "16777200"},
		{"Int?", "DateTime?", "20200102", lost, ""},
		{"BigInt?", "Float?", "9007199254740993", lost, "9.007199254740992e15"},
		{"Boolean? @db.Bit(1)", "Boolean?", "1", kept, "1"},
		{"Float?", "Int?", "2.4", lost, "2"},
		{"Float?", "Decimal?", "0.1", kept, "0.100000000000000000000000000000"},
		{"Float?", "Decimal?", "1e40", rejected, ""},
		{"Float?", "Float? @db.Float", "0.1", lost, "0.1"},
		{"Float?", "String?", "0.1", kept, "0.1"},
		{"Decimal?", "Decimal? @db.Decimal(3, 1)", "99.96", rejected, ""},
		{"Decimal?", "Int?", "2.5", lost, "3"},
		{"Decimal?", "Float?", "0.1", kept, "0.1"},
		{"DateTime?", "DateTime? @db.Date", "'2020-01-02'", kept, "2020-01-02"},
		{"DateTime?", "DateTime? @db.Date", "'2020-01-02 03:04:05'", lost, "2020-01-02"},
		{"DateTime?", "DateTime? @db.DateTime(0)", "'2020-01-02 03:04:05.4'", lost, "2020-01-02 03:04:05"},
		{"DateTime?", "DateTime? @db.Time(0)", "'2020-01-02 03:04:05'", lost, "03:04:05"},
		{"DateTime?", "DateTime? @db.Timestamp(3)", "'1960-01-02'", rejected, ""},
	}
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) pushtest.Database) {
		d := newDatabase(t)
		db := d.Open(t)
		require.NoError(t, db.Exec(t.Context(), "SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES,PAD_CHAR_TO_FULL_LENGTH'"))
		for _, c := range casts {
			t.Run(c.from+" "+c.value+" to "+c.to, func(t *testing.T) {
				d.Query(t, "DROP TABLE IF EXISTS T")
				_, err := d.New(t, model("c "+c.from), push.Options{}).Apply(t.Context(), db)
				require.NoError(t, err)
				d.Query(t, "INSERT INTO T VALUES (1, "+c.value+"), (2, NULL)")
				_, err = d.New(t, model("c "+c.to), push.Options{}).Plan(t.Context(), db)
				if c.verdict == kept {
					require.NoError(t, err)
				} else {
					require.ErrorContains(t, err, string(c.verdict)+": ")
				}
				if c.verdict == rejected {
					require.ErrorContains(t, err, "values that the new type rejects")
					return
				}
				d.Converge(t, db, model("c "+c.to), push.Options{AcceptDataLoss: true})
				assert.Equal(t, [][]string{{c.after}}, d.Query(t, "SELECT CAST(c AS CHAR) FROM T WHERE id = 1"))
			})
		}
	})
}
