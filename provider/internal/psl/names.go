package psl

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

type constraintKind uint8

const (
	primaryKeyName constraintKind = 1 << iota
	indexName
	foreignKeyName
)

// nameScope is a set of kinds whose names must differ, in a namespace or only within each table.
type nameScope struct {
	kinds    constraintKind
	perTable bool
}

// claim is a name within the scope where it must be unique.
type claim struct {
	kind, namespace, name string
	table                 *model
}

func (r *resolver) claim(at location, c claim) bool {
	if r.claimed[c] {
		r.add(at, "the %s name %q is already taken", c.kind, c.name)
		return false
	}
	r.claimed[c] = true
	return true
}

// constraintName claims and returns the given name, or else Prisma's default one.
func (r *resolver) constraintName(at location, m *model, kind constraintKind, given, suffix string, columns []*field) string {
	name := given
	if len(given) > r.dialect.maxName {
		r.add(at, "the name %q is longer than %d bytes", given, r.dialect.maxName)
	}
	if given == "" {
		parts := []string{sqltext.Truncate(m.out.Name, r.dialect.maxName)}
		for _, column := range columns {
			parts = append(parts, sqltext.Truncate(column.out.Name, r.dialect.maxName))
		}
		name = sqltext.WithSuffix(strings.Join(parts, "_"), suffix, r.dialect.maxName)
	}
	for _, scope := range r.dialect.scopes {
		c := claim{kind: "constraint", namespace: sqltext.Truncate(m.out.Namespace, r.dialect.maxName), name: name}
		if scope.perTable {
			c.table = m
		}
		if scope.kinds&kind != 0 && !r.claim(at, c) {
			break
		}
	}
	return name
}
