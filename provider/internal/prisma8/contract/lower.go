package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

const (
	// home is the schema of whatever the contract puts in no namespace.
	home = "public"
	// unbound is the id of that lack of a namespace.
	unbound = "__unbound__"
	// nameLimit is the number of bytes to which PostgreSQL truncates a name.
	nameLimit = 63
)

var controls = map[string]catalog.Control{
	"managed": catalog.Managed, "tolerated": catalog.CreateOnly, "external": catalog.External, "observed": catalog.Optional,
}

// lowering keeps the first error, and the place in the contract that it has come to.
type lowering struct {
	*Contract
	*catalog.Database
	place string
	err   error
}

func (c *Contract) lower() (*catalog.Database, error) {
	l := &lowering{Contract: c, Database: &catalog.Database{Home: home, PartialIndexes: true, RequiredLists: true}, place: "the file"}
	l.KeepsUndeclared = l.control("") != catalog.Managed
	for _, name := range sortedKeys(c.storage.Types) {
		declared := c.storage.Types[name]
		l.place = "the type " + name
		l.kind(declared.Kind, "codec-instance")
		l.columnType(column{DataType: declared.DataType, TypeParams: declared.TypeParams})
	}
	for _, id := range sortedKeys(c.storage.Namespaces) {
		l.namespace(id, c.storage.Namespaces[id])
	}
	if len(l.Namespaces) == 0 {
		l.Namespaces = []string{home}
	}
	return l.Database, l.err
}

func (l *lowering) refuse(format string, args ...any) {
	if l.err == nil {
		l.err = l.unknown("%s in %s", fmt.Sprintf(format, args...), l.place)
	}
}

func (l *lowering) kind(found string, known ...string) {
	if !slices.Contains(known, found) {
		l.refuse("the kind %q", found)
	}
}

// control is an object's own policy, or the contract's. A contract that is external as a whole overrules its objects.
func (l *lowering) control(own string) catalog.Control {
	policy := cmp.Or(own, l.document.DefaultControlPolicy, "managed")
	control, known := controls[policy]
	if !known {
		l.refuse("the control policy %q", policy)
	}
	if l.document.DefaultControlPolicy == "external" {
		return max(control, catalog.External)
	}
	return control
}

func identifier(name string) string { return sqltext.Truncate(name, nameLimit) }

func qualified(namespace, name string) catalog.Name {
	if namespace == unbound {
		namespace = home
	}
	return catalog.Name{Namespace: identifier(namespace), Name: identifier(name)}
}

func (l *lowering) namespace(id string, space *namespace) {
	l.place = "the namespace " + id
	l.kind(space.Kind, "", "postgres-schema", "postgres-unbound-schema")
	entries, schema := space.Entries, qualified(id, "").Namespace
	for _, role := range entries.Role {
		l.kind(role.Kind, "role")
	}
	for _, extension := range sortedValues(entries.Extension) {
		if l.kind(extension.Kind, "extension"); l.control(extension.Control) < catalog.External {
			l.Extensions = append(l.Extensions, &catalog.Extension{Name: extension.Name, Namespace: sqltext.If(id != unbound, schema)})
		}
	}
	for _, enum := range sortedValues(entries.Enums) {
		l.kind(enum.Kind, "postgres-enum")
		l.Enums = append(l.Enums, &catalog.Enum{
			Name: qualified(id, enum.TypeName), Values: slices.Clone(enum.Members), Ordered: true, Control: l.control(enum.Control),
		})
	}
	tables := map[string]*catalog.Table{}
	for _, name := range sortedKeys(space.tables) {
		tables[name] = l.table(qualified(id, name), space.tables[name])
		l.Tables = append(l.Tables, tables[name])
	}
	l.rowSecurity(space, tables)
	if len(tables)+len(entries.Enums)+len(entries.Extension) > 0 && !slices.Contains(l.Namespaces, schema) {
		l.Namespaces = append(l.Namespaces, schema)
	}
}

func (l *lowering) table(name catalog.Name, declared table) *catalog.Table {
	place := "the table " + name.Namespace + "." + name.Name
	l.place = place
	t := &catalog.Table{Name: name, Control: l.control(declared.Control)}
	for _, columnName := range sortedKeys(declared.Columns) {
		l.place = "the column " + columnName + " of " + place
		t.Columns = append(t.Columns, l.column(identifier(columnName), declared.Columns[columnName]))
	}
	l.place = place
	l.keys(t, declared)
	for _, index := range declared.Indexes {
		t.Indexes = append(t.Indexes, l.index(t, index))
	}
	for _, check := range declared.Checks {
		lowered := &catalog.Check{Name: identifier(check.Name), Naming: naming(check.Name, check.Prefix), Expression: l.sql(check.Expression)}
		for token := range sqlscan.PostgreSQL.Tokens(lowered.Expression) {
			if token.IsName() && t.Column(token.Name()) != nil && !slices.Contains(lowered.Columns, token.Name()) {
				lowered.Columns = append(lowered.Columns, token.Name())
			}
		}
		t.Checks = append(t.Checks, lowered)
	}
	return t
}

// naming takes a name apart. Only one that ends in a hash has a prefix in the contract.
func naming(name, prefix string) catalog.Naming {
	hash, hashed := strings.CutPrefix(name, prefix+"_")
	return catalog.Naming{Prefix: prefix, Hash: sqltext.If(hashed && prefix != "", hash), Declared: true}
}

func (l *lowering) rowSecurity(space *namespace, tables map[string]*catalog.Table) {
	find := func(name string) *catalog.Table {
		if l.place = "the row-level security of " + name; tables[name] == nil {
			l.refuse("no table")
			return &catalog.Table{}
		}
		return tables[name]
	}
	for _, enabled := range sortedValues(space.Entries.RLS) {
		find(enabled.TableName).RowSecurity = true
		l.kind(enabled.Kind, "rls")
	}
	for _, p := range sortedValues(space.Entries.Policy) {
		t := find(p.TableName)
		if l.kind(p.Kind, "policy"); !slices.Contains([]string{"select", "insert", "update", "delete", "all"}, p.Operation) {
			l.refuse("the operation %q", p.Operation)
		}
		roles := slices.Compact(slices.Sorted(slices.Values(p.Roles)))
		// The server stores no other role beside everyone.
		if len(roles) == 0 || slices.Contains(roles, "public") || slices.Contains(roles, "PUBLIC") {
			roles = []string{"public"}
		}
		t.Policies = append(t.Policies, &catalog.Policy{
			Name: identifier(p.Name), Naming: naming(p.Name, p.Prefix), Command: strings.ToUpper(p.Operation), Restrictive: !p.Permissive,
			Roles: roles, Using: l.sql(p.Using), WithCheck: l.sql(p.WithCheck),
		})
	}
}

// sql checks that an expression which the contract gives verbatim stays in its place in a statement.
func (l *lowering) sql(text string) string {
	text = withoutComments(text)
	if !sqlscan.PostgreSQL.IsOneExpression(text) {
		l.refuse("SQL that is not one expression, %q,", text)
	}
	return text
}

func withoutComments(text string) string {
	var kept strings.Builder
	scanner, end := sqlscan.PostgreSQL.Scan(text), 0
	scanner.Comments = true
	for token := scanner.Next(); token.Kind != sqlscan.End; token = scanner.Next() {
		if token.Kind == sqlscan.Comment && !token.Unclosed {
			kept.WriteString(text[end:token.Start] + " ")
			end = token.End()
		}
	}
	return strings.TrimSpace(kept.String() + text[end:])
}
