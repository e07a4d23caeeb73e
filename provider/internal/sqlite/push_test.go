package sqlite_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

func TestSharedCases(t *testing.T) { pushtest.RunCases(t, "shared", pushtest.SQLite) }

func TestCases(t *testing.T) { pushtest.RunCases(t, "sqlite", pushtest.SQLite) }

func TestProperty(t *testing.T) { pushtest.RunProperty(t, 8, 20, pushtest.SQLite) }

func TestCastsAreJudgedByTheRows(t *testing.T) {
	const kept = failure.Kind("")
	for _, c := range []struct {
		from, value, to string
		want            failure.Kind
	}{
		{"String", "'12'", "Int", kept}, {"String", "'12 '", "Int", failure.Forbidden}, {"String", "'12a'", "Int", failure.Permanent},
		{"String", "''", "Float", failure.Permanent}, {"String", "'1'", "Float", kept}, {"String", "'1.50'", "Decimal", failure.Forbidden},
		{"String", "'true'", "Boolean", kept}, {"Int", "2", "Boolean", failure.Forbidden}, {"Float", "2.5", "Int", failure.Forbidden},
		{"BigInt", "9007199254740993", "Float", failure.Forbidden}, {"BigInt", "2147483648", "Int", failure.Permanent},
		{"String", "'2020-01-02T03:04:05Z'", "DateTime", kept}, {"String", "'now'", "DateTime", failure.Permanent},
		{"String", `'{"a": 1}'`, "Json", kept}, {"String", "'1.0'", "Json", failure.Forbidden}, {"String", "'é'", "Bytes", kept},
	} {
		d := pushtest.SQLite(t)
		db := d.Open(t)
		d.Converge(t, db, "model T {\nid Int @id\nc "+c.from+"\n}", push.Options{})
		d.Query(t, "INSERT INTO T VALUES (1, "+c.value+")")
		got := kept
		if _, err := d.New(t, "model T {\nid Int @id\nc "+c.to+"\n}", push.Options{}).Apply(t.Context(), db); err != nil {
			got = failure.From(err).Kind
		}
		assert.Equal(t, c.want, got, c)
	}
}

func TestABusyFileIsTransient(t *testing.T) {
	d := pushtest.SQLite(t)
	db, other := d.Open(t), d.Open(t)
	require.NoError(t, other.Exec(t.Context(), "BEGIN IMMEDIATE"))
	_, err := d.New(t, "model T {\nid Int @id\n}", push.Options{}).Apply(t.Context(), db)
	require.ErrorContains(t, err, "transient")
	require.NoError(t, other.Exec(t.Context(), "COMMIT"))
	d.Converge(t, db, "model T {\nid Int @id\n}", push.Options{})
}
