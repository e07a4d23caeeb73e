package psl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// schemaText expands a case in which ";" ends a line. Settings go into the datasource.
func schemaText(provider psl.Provider, settings, blocks string) string {
	return strings.ReplaceAll(fmt.Sprintf(
		`%s;datasource db {;provider = %q;%s;};generator js {;provider = "x";previewFeatures = ["partialIndexes", "notYetKnown"];};`,
		blocks, provider, settings), ";", "\n")
}

func inModel(lines string) string {
	return `model A {;id Int @id;` + lines + `;};enum E {;X;Y @map("y");}`
}

func parse(text string) (*psl.Schema, error) {
	return psl.Parse([]psl.File{{Name: "schema.prisma", Text: text}})
}

func mustParse(t *testing.T, provider psl.Provider, settings, blocks string) *psl.Schema {
	t.Helper()
	schema, err := parse(schemaText(provider, settings, blocks))
	require.NoError(t, err)
	return schema
}

func TestModelHasDatabaseNamesAndPositions(t *testing.T) {
	schema := mustParse(t, "postgres", `schemas = ["a", "b"];extensions = [citext, ids(map: "uuid-ossp", schema: "b", version: "1.1")]`,
		`model User {;  id Int @id;  名前 String? @map("name") @db.VarChar(20) @unique(sort: Desc) @ignore;`+
			`roles Role[];place Unsupported("point");@@map("users");@@schema("a");};`+
			`enum Role {;ADMIN @map("admin");USER;@@map("role");@@schema("b");};view Summary {;id Int @id;@@schema("a");}`)

	at := func(line, column int) psl.Position {
		return psl.Position{File: "schema.prisma", Line: line, Column: column}
	}
	role := &psl.Enum{Pos: at(9, 6), Namespace: "b", Name: "role", Values: []string{"admin", "USER"}}
	id := &psl.Field{Pos: at(2, 3), Name: "id", Type: psl.Int}
	name := &psl.Field{
		Pos: at(3, 3), Name: "name", Type: psl.String, Optional: true, Native: &psl.NativeType{Name: "VarChar", Args: []int{20}},
	}
	assert.Equal(t, &psl.Schema{
		Provider:       psl.PostgreSQL,
		Namespaces:     []string{"a", "b"},
		Extensions:     []psl.Extension{{Name: "citext"}, {Name: "uuid-ossp", Namespace: "b", Version: "1.1"}},
		PartialIndexes: true,
		CommentedOut:   map[string]bool{},
		Enums:          []*psl.Enum{role},
		Models: []*psl.Model{{
			Pos: at(1, 7), Namespace: "a", Name: "users",
			Fields: []*psl.Field{
				id, name,
				{Pos: at(4, 1), Name: "roles", Type: psl.Enumerated, Enum: role, List: true},
				{Pos: at(5, 1), Name: "place", Type: psl.Unsupported, RawType: "point"},
			},
			PrimaryKey: &psl.Index{Pos: at(2, 10), Name: "users_pkey", Unique: true, Keys: []psl.Key{{Field: id}}},
			Indexes: []*psl.Index{
				{Pos: at(3, 43), Name: "users_name_key", Unique: true, Keys: []psl.Key{{Field: name, Descending: true}}},
			},
		}},
	}, schema)
}

func TestDefaults(t *testing.T) {
	literal := func(values ...string) *psl.Default { return &psl.Default{Kind: psl.Literal, Values: values} }
	for field, want := range map[string]*psl.Default{
		`String @default("a\"\\\/\n\t\u00e9\ud83d\ude00'//")`: literal("a\"\\/\n\té😀'//"),
		`String @default("")`:                          literal(""),
		`String @default(uuid(7))`:                     nil,
		`String @default(cuid(2))`:                     nil,
		`String @default(nanoid(8))`:                   nil,
		`String @default(ulid())`:                      nil,
		`BigInt @default(-9223372036854775808)`:        literal("-9223372036854775808"),
		`Decimal @default(0.1234567890123456789010)`:   literal("0.1234567890123456789010"),
		`Decimal @default("1_000.5")`:                  literal("1000.5"),
		`Boolean @default(value: false)`:               literal("false"),
		`Json @default("{\"a\": 1}")`:                  literal(`{"a": 1}`),
		`Bytes @default("AQ")`:                         literal("AQ=="),
		`DateTime @default("2020-01-02 03:04:05.60z")`: literal("2020-01-02T03:04:05.60Z"),
		`DateTime @default("2016-12-31T23:59:60Z")`:    literal("2017-01-01T00:00:00Z"),
		`E[] @default([X, Y])`:                         literal("X", "y"),
		`Int[] @default([])`:                           literal(),
		`DateTime @default(now())`:                     {Kind: psl.Now},
		`Int @default(autoincrement())`:                {Kind: psl.Autoincrement},
		`Int[] @default(dbgenerated("f()"))`:           {Kind: psl.Generated, Expression: "f()"},
		`Unsupported("x") @default(dbgenerated())`:     {Kind: psl.Generated},
	} {
		t.Run(field, func(t *testing.T) {
			assert.Equal(t, want, mustParse(t, psl.PostgreSQL, "", inModel("a "+field)).Models[0].Fields[1].Default)
		})
	}
}

func TestDefaultNamesAreCutBetweenCharacters(t *testing.T) {
	for _, c := range []struct {
		provider          psl.Provider
		table, key, index string
	}{
		{psl.PostgreSQL, "t", "t_pkey", "t_id_b_idx"},
		{psl.PostgreSQL, strings.Repeat("t", 60), strings.Repeat("t", 58) + "_pkey", strings.Repeat("t", 59) + "_idx"},
		{psl.PostgreSQL, "a" + strings.Repeat("é", 31), "a" + strings.Repeat("é", 28) + "_pkey", "a" + strings.Repeat("é", 29) + "_idx"},
		{psl.MySQL, strings.Repeat("t", 60), strings.Repeat("t", 59) + "_pkey", strings.Repeat("t", 60) + "_idx"},
		{psl.SQLite, strings.Repeat("t", 70), strings.Repeat("t", 70) + "_pkey", strings.Repeat("t", 70) + "_id_b_idx"},
	} {
		model := mustParse(t, c.provider, "", inModel(fmt.Sprintf(`@@index([id, a]);a Int @map("b");@@map(%q)`, c.table))).Models[0]
		assert.Equal(t, c.key, model.PrimaryKey.Name)
		assert.Equal(t, c.index, model.Indexes[0].Name)
	}
}

func TestIndexes(t *testing.T) {
	model := mustParse(t, psl.PostgreSQL, "", inModel(`j Json;d DateTime @db.Timestamptz;e E?;`+
		`@@index([j(ops: JsonbPathOps), e(ops: raw("my_ops"))], type: Gin, name: "old_style");`+
		`@@index([d(ops: TimestampTzMinMaxMultiOps)], type: Brin, where: raw("id > 1"));`+
		`@@unique([id, e], name: "client", where: {e: {not: "Y"}, j: null, id: 1})`)).Models[0]
	id, j, e := model.Fields[0], model.Fields[1], model.Fields[3]
	gin, brin, unique := model.Indexes[0], model.Indexes[1], model.Indexes[2]

	assert.Equal(t, []string{"old_style", "A_d_idx", "A_id_e_key"}, []string{gin.Name, brin.Name, unique.Name})
	assert.Equal(t, "Gin", gin.Method)
	assert.Equal(t, []psl.Key{{Field: j, OperatorClass: "jsonb_path_ops"}, {Field: e, OperatorClass: "my_ops"}}, gin.Keys)
	assert.Equal(t, "timestamptz_minmax_multi_ops", brin.Keys[0].OperatorClass)
	assert.Equal(t, "id > 1", brin.Where)
	assert.Equal(t, []psl.Condition{{Field: e, Not: true, Value: new("y")}, {Field: j}, {Field: id, Value: new("1")}}, unique.Conditions)

	indexes := mustParse(t, psl.MySQL, "", inModel(`a String @db.Text @unique(length: 9);@@fulltext([a])`)).Models[0].Indexes
	assert.True(t, indexes[0].Fulltext)
	assert.Equal(t, 9, indexes[1].Keys[0].Length)
}

func TestForeignKeys(t *testing.T) {
	const target = `;model B {;id Int @id;u Int;as A[];@@unique([id, u]);}`
	for lines, want := range map[string]string{
		`k Int;b B @relation(fields: [k], references: [id])`:               "A_k_fkey, RESTRICT, CASCADE",
		`k Int? @map("c");b B? @relation(fields: k, references: id)`:       "A_c_fkey, SET NULL, CASCADE",
		`k Int;b B? @relation(fields: [k], references: [id]) @ignore`:      "A_k_fkey, RESTRICT, CASCADE",
		`k Int;j Int?;b B? @relation(fields: [k, j], references: [u, id])`: "A_k_j_fkey, RESTRICT, CASCADE",

		`k Int;b B @relation(fields: [k], references: [id], map: "m", onDelete: SetDefault, ` +
			`onUpdate: NoAction)`: "m, SET DEFAULT, NO ACTION",
	} {
		models := mustParse(t, psl.PostgreSQL, "", inModel(lines)+target).Models
		require.Len(t, models[0].ForeignKeys, 1, lines)
		key := models[0].ForeignKeys[0]
		assert.Equal(t, want, fmt.Sprintf("%s, %s, %s", key.Name, key.OnDelete, key.OnUpdate), lines)
		assert.Same(t, models[1], key.Target)
		assert.Same(t, models[0].Fields[1], key.Fields[0])
		assert.Contains(t, key.References, models[1].Fields[0])
		assert.Empty(t, models[1].ForeignKeys)
	}

	owner := inModel(`k Int;b B @relation(fields: [k], references: [id])`)
	assert.Empty(t, mustParse(t, psl.PostgreSQL, `relationMode = "prisma"`, owner+target).Models[0].ForeignKeys)
	assert.Empty(t, mustParse(t, psl.PostgreSQL, "", owner+`;view B {;id Int @unique;as A[];}`).Models[0].ForeignKeys)
}

func TestJoinTablesGoByModelNames(t *testing.T) {
	const blocks = `model lower {;id Int @id;zs Zed[];@@map("a");@@schema("a");@@ignore;};` +
		`model Zed {;id Int @id;ls lower[] @ignore;to Zed[] @relation("self");from Zed[] @relation("self");@@map("z");@@schema("b");}`
	var got []string
	for _, table := range mustParse(t, psl.PostgreSQL, `schemas = ["a", "b"]`, blocks).JoinTables {
		got = append(got, fmt.Sprintln(table.Namespace, table.Name, table.A.Name, table.B.Name, table.ForeignKeys))
	}
	assert.Equal(t, []string{"b _ZedTolower z a true\n", "b _self z z true\n"}, got)
	assert.False(t, mustParse(t, psl.PostgreSQL, `schemas = ["a", "b"];relationMode = "prisma"`, blocks).JoinTables[0].ForeignKeys)
}

func TestOtherProvidersAreOnlyNamed(t *testing.T) {
	for _, provider := range []psl.Provider{psl.SQLServer, psl.CockroachDB, psl.MongoDB} {
		assert.Equal(t, &psl.Schema{Provider: provider}, mustParse(t, provider, "", `type T {;a String @db.NVarChar(Max);}`))
	}
}

// Prisma passes over it, so the databases that it made have no such column.
func TestTextAfterAnOpeningBraceIsNoField(t *testing.T) {
	assert.Len(t, mustParse(t, psl.PostgreSQL, "", `model A { a Int;id Int @id;}`).Models[0].Fields, 1)
}
