package push_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

func TestPostgresCasts(t *testing.T) {
	t.Parallel()
	const kept, lossy, remade, rejected = "kept", ":cast", "", "rejected"
	const id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
	d := pushtest.Postgres(t)
	db := d.Open(t)
	for _, c := range []struct{ from, to, value, verdict, after string }{
		{"String?", "Int?", "12", kept, "12"},
		{"String?", "Int?", "007", lossy, "7"},
		{"String?", "Int?", "x", rejected, ""},
		{"String?", "String? @db.VarChar(3)", "abc", kept, "abc"},
		{"String?", "String? @db.VarChar(3)", "abcd", lossy, "abc"},
		{"String?", "String? @db.VarChar(3)", "abc ", lossy, "abc"},
		{"String?", "String? @db.Char(3)", "a ", lossy, "a  "},
		{"String? @db.Char(3)", "String?", "a", kept, "a"},
		{"String? @db.Char(3)", "String? @db.Char(5)", "a", kept, "a    "},
		{"String? @db.Char(3)", "Int?", "1", kept, "1"},
		{"String?", "String? @db.Uuid", id, kept, id},
		{"String?", "String? @db.Uuid", "A0EEBC999C0B4EF8BB6D6BB9BD380A11", lossy, id},
		{"String? @db.Uuid", "String? @db.VarChar(36)", id, kept, id},
		{"String? @db.Uuid", "String? @db.VarChar(4)", id, lossy, "a0ee"},
		{"String?", "Boolean?", "true", kept, "t"},
		{"String?", "Boolean?", "yes", lossy, "t"},
		{"String?", "Json?", `{"a": 1}`, kept, `{"a": 1}`},
		{"String?", "Json?", `{"a": 1, "a": 2}`, lossy, `{"a": 2}`},
		{"String?", "Json?", "plain", rejected, ""},
		{"String?", "Bytes?", `\x41`, kept, `\x5c783431`},
		{"String?", "String[]", "a,b", kept, `{"a,b"}`},
		{"String?", "String? @db.Inet", "10.0.0.1", kept, "10.0.0.1"},
		{"String?", "DateTime? @db.Date", "2020-02-03", kept, "2020-02-03"},
		{"String?", "E?", "B", kept, "B"},
		{"String?", "E?", "b", rejected, ""},
		{"String?", "E[]", "B", kept, "{B}"},
		{"String[]", "E[]", "{A,B}", kept, "{A,B}"},
		{"String[]", "E[]", "{A,C}", rejected, ""},
		{"String[]", "Int[]", "{1,2}", kept, "{1,2}"},
		{"String[]", "String[] @db.VarChar(1)", "{a,bc}", lossy, "{a,b}"},
		{"String[]", "String?", "{a,b}", remade, ""},
		{"String[]", "Json?", "{a,b}", kept, `["a", "b"]`},
		{"E?", "String?", "A", kept, "A"},
		{"E?", "E[]", "A", kept, "{A}"},
		{"E[]", "String[]", "{A}", kept, "{A}"},
		{"E?", "Int?", "A", remade, ""},
		{"Int?", "String?", "-5", kept, "-5"},
		{"Int?", "Float?", "5", kept, "5"},
		{"Int?", "Float? @db.Real", "16777217", lossy, "1.6777216e+07"},
		{"Int?", "Decimal? @db.Decimal(4, 2)", "5", kept, "5.00"},
		{"Int?", "Decimal? @db.Decimal(4, 2)", "500", rejected, ""},
		{"Int?", "Boolean?", "1", kept, "t"},
		{"Int?", "Boolean?", "2", lossy, "t"},
		{"Int?", "Json?", "2", kept, "2"},
		{"Int?", "DateTime?", "2", remade, ""},
		{"Int?", "Int[]", "2", kept, "{2}"},
		{"Int[]", "Boolean[]", "{0,1}", kept, "{f,t}"},
		{"Int[]", "Boolean[]", "{2}", lossy, "{t}"},
		{"Boolean[]", "BigInt[]", "{t,f}", kept, "{1,0}"},
		{"Int[]", "Int?", "{4,9}", remade, ""},
		{"Int[]", "BigInt[]", "{4,9}", kept, "{4,9}"},
		{"Int[]", "Int[] @db.SmallInt", "{4,90000}", rejected, ""},
		{"BigInt?", "Int?", "7", kept, "7"},
		{"BigInt?", "Int?", "3000000000", rejected, ""},
		{"BigInt?", "Float?", "9007199254740993", lossy, "9.007199254740992e+15"},
		{"Boolean?", "BigInt?", "true", kept, "1"},
		{"Float?", "Int?", "2", kept, "2"},
		{"Float?", "Int?", "2.25", lossy, "2"},
		{"Float?", "Decimal?", "0.30000000000000004", kept, "0.300000000000000040000000000000"},
		{"Float?", "Decimal? @db.Decimal(4, 2)", "19.99", kept, "19.99"},
		{"Float?", "Float? @db.Real", "0.5", kept, "0.5"},
		{"Float?", "Float? @db.Real", "0.1", lossy, "0.1"},
		{"Decimal?", "Decimal? @db.Decimal(6, 2)", "1.5", kept, "1.50"},
		{"Decimal?", "Decimal? @db.Decimal(6, 2)", "1.555", lossy, "1.56"},
		{"Decimal? @db.Decimal(3, 1)", "Int?", "99.9", lossy, "100"},
		{"Decimal?", "Float?", "0.1", kept, "0.1"},
		{"Decimal?", "Float?", "1.000000000000000000007", lossy, "1"},
		{"DateTime?", "DateTime? @db.Date", "2020-02-03 00:00", kept, "2020-02-03"},
		{"DateTime?", "DateTime? @db.Date", "2020-02-03 10:00", lossy, "2020-02-03"},
		{"DateTime?", "DateTime? @db.Timestamp(0)", "2020-02-03 10:00:00.25", lossy, "2020-02-03 10:00:00"},
		{"DateTime?", "DateTime? @db.Timestamptz(3)", "2020-02-03 10:00", kept, "2020-02-03 10:00:00+00"},
		{"DateTime?", "DateTime? @db.Time", "2020-02-03 10:00", lossy, "10:00:00"},
		{"DateTime? @db.Timetz", "DateTime? @db.Time", "10:00+02", lossy, "10:00:00"},
		{"DateTime?", "BigInt?", "2020-02-03", remade, ""},
		{"Json?", "String?", `"a"`, kept, `"a"`},
		{"Json?", "Int?", "5", kept, "5"},
		{"Json?", "Int?", "null", lossy, ""},
		{"Json?", "E?", `"A"`, kept, "A"},
		{"Json?", "E?", "null", rejected, ""},
		{"Json?", "Json? @db.Json", `{"a": 1}`, kept, `{"a": 1}`},
		{"Json? @db.Json", "Json?", `{"a": 1, "a": 2}`, lossy, `{"a": 2}`},
		{"Json?", "String[]", `["a"]`, remade, ""},
		{"String? @db.VarBit(4)", "String? @db.VarBit(2)", "101", lossy, "10"},
		{`Unsupported("int4range")?`, `Unsupported("int8range")?`, "[1,3)", kept, "[1,3)"},
		{`Unsupported("interval")?`, `Unsupported("interval hour")?`, "90 minutes", lossy, "01:00:00"},
	} {
		t.Run(fmt.Sprintf("%s to %s with %s", c.from, c.to, c.value), func(t *testing.T) {
			schema := func(field string) string { return "enum E {\nA\nB\n}\nmodel T {\nid Int @id\nc " + field + "\n}" }
			d.Query(t, `DROP TABLE IF EXISTS "T"`)
			d.Converge(t, db, schema(c.from), push.Options{})
			d.Query(t, `INSERT INTO "T" VALUES (1, '`+c.value+`'), (2, NULL)`)

			var options push.Options
			if c.verdict != kept {
				_, err := d.New(t, schema(c.to), push.Options{AcceptDataLoss: c.verdict == rejected}).Apply(t.Context(), db)
				if c.verdict == rejected {
					require.ErrorContains(t, err, "makes this push impossible")
					return
				}
				require.Error(t, err)
				require.Equal(t, failure.Forbidden, failure.From(err).Kind, err)
				options.AcceptDataLossFor = []string{"T.c" + c.verdict}
			}
			d.Converge(t, db, schema(c.to), options)
			require.Equal(t, [][]string{{c.after}, {""}}, d.Query(t, `SET TimeZone = UTC; SELECT c FROM "T" ORDER BY id`))
		})
	}
}

func TestEveryNumberTypeConvertsToEveryOther(t *testing.T) {
	t.Parallel()
	types := []string{
		"Int# @db.SmallInt", "Int#", "BigInt#", "Int# @db.Oid", "Decimal# @db.Decimal(9, 2)",
		"Decimal# @db.Money", "Float# @db.Real", "Float#",
	}
	d := pushtest.Postgres(t)
	db := d.Open(t)
	for _, shape := range []struct{ suffix, value string }{{"", "5"}, {"[]", "{5}"}} {
		// One table holds a column for each pair, so that one push tries them all.
		var before, after, values []string
		for i, from := range types {
			for j, to := range types {
				before = append(before, fmt.Sprintf("c%d%d %s @unique", i, j, strings.Replace(from, "#", shape.suffix, 1)))
				after = append(after, fmt.Sprintf("c%d%d %s @unique", i, j, strings.Replace(to, "#", shape.suffix, 1)))
				values = append(values, "'"+shape.value+"'")
			}
		}
		d.Query(t, `DROP TABLE IF EXISTS "T"`)
		d.Converge(t, db, model(strings.Join(before, "\n")), push.Options{})
		d.Query(t, `INSERT INTO "T" VALUES (1, `+strings.Join(values, ", ")+`)`)
		d.Converge(t, db, model(strings.Join(after, "\n")), push.Options{})
		for _, value := range d.Query(t, `SELECT * FROM "T"`)[0][1:] {
			require.Regexp(t, `^\{?\$?5(\.00)?\}?$`, value)
		}
	}
}
