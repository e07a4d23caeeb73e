package contract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// NoAction is the action of a foreign key for which the contract states none.
const NoAction = "NO ACTION"

var actions = map[string]string{
	"": NoAction, "noAction": NoAction, "restrict": "RESTRICT", "cascade": "CASCADE", "setNull": "SET NULL", "setDefault": "SET DEFAULT",
}

// KeyName is the name of a unique constraint or a foreign key that the contract does not name. The suffix is cut off first.
func KeyName(stated, table string, columns []string, suffix string) string {
	return identifier(cmp.Or(stated, table+"_"+strings.Join(columns, "_")+"_"+suffix))
}

func (l *lowering) keys(t *catalog.Table, declared table) {
	if key := declared.PrimaryKey; key != nil {
		name := cmp.Or(identifier(key.Name), sqltext.WithSuffix(t.Name.Name, "_pkey", nameLimit))
		t.Indexes = append(t.Indexes, &catalog.Index{Name: name, Primary: true, Unique: true, Keys: l.columnKeys(t, key.Columns)})
	}
	for _, key := range declared.Uniques {
		t.Indexes = append(t.Indexes, &catalog.Index{
			Name: KeyName(key.Name, t.Name.Name, key.Columns, "key"), Unique: true, Constraint: true, Keys: l.columnKeys(t, key.Columns),
			Naming: catalog.Naming{Declared: true},
		})
	}
	for _, key := range declared.ForeignKeys {
		if key.Target.SpaceID != "" {
			l.refuse("a foreign key into the contract space %q", key.Target.SpaceID)
		}
		if actions[key.OnDelete] == "" || actions[key.OnUpdate] == "" {
			l.refuse("the actions %q and %q", key.OnDelete, key.OnUpdate)
		}
		l.columnKeys(t, key.Source.Columns)
		l.checkTarget(key)
		t.ForeignKeys = append(t.ForeignKeys, &catalog.ForeignKey{
			Name: KeyName(key.Name, t.Name.Name, key.Source.Columns, "fkey"), Columns: sqltext.Each(key.Source.Columns, identifier),
			Target: qualified(key.Target.NamespaceID, key.Target.TableName), References: sqltext.Each(key.Target.Columns, identifier),
			OnDelete: actions[key.OnDelete], OnUpdate: actions[key.OnUpdate],
		})
	}
}

func (l *lowering) checkTarget(key foreignKey) {
	columns := cmp.Or(l.storage.Namespaces[key.Target.NamespaceID], &namespace{}).tables[key.Target.TableName].Columns
	if len(key.Source.Columns) != len(key.Target.Columns) ||
		slices.ContainsFunc(key.Target.Columns, func(name string) bool { return columns[name].DataType == "" }) {
		l.refuse("a foreign key to columns that %s lacks", key.Target.TableName)
	}
}

func (l *lowering) columnKeys(t *catalog.Table, columns []string) (keys []catalog.Key) {
	for _, name := range columns {
		if keys = append(keys, catalog.Key{Column: identifier(name)}); t.Column(identifier(name)) == nil {
			l.refuse("a key on the missing column %q", name)
		}
	}
	if len(keys) == 0 {
		l.refuse("a key with no columns")
	}
	return keys
}

func (l *lowering) index(t *catalog.Table, declared index) *catalog.Index {
	lowered := &catalog.Index{
		Name: identifier(declared.Name), Naming: naming(declared.Name, declared.Prefix), Unique: declared.Unique, Where: l.sql(declared.Where),
	}
	switch declared.Type {
	case "fullText":
		lowered.Method, lowered.Keys, lowered.Expression = "gin", []catalog.Key{{}}, l.searchDocument(declared)
		return lowered
	case "", "btree":
	case "hash", "gin", "gist", "spgist", "brin":
		lowered.Method = declared.Type
	default:
		l.refuse("the index type %q", declared.Type)
	}
	if declared.Expression == "" {
		lowered.Keys = l.columnKeys(t, declared.Columns)
	} else {
		lowered.Keys, lowered.Expression = l.expressionKeys(t, withoutComments(declared.Expression))
	}
	var options map[string]any
	l.options(declared, &options)
	texts := map[string]string{}
	for name, value := range options {
		if texts[name], _ = value.(string); texts[name] == "" {
			texts[name] = marker.Canonical(value)
		}
	}
	lowered.Options = postgres.IndexOptions(texts)
	return lowered
}

func (l *lowering) options(declared index, into any) {
	if declared.Options != nil && l.err == nil {
		l.err = l.decode("the options of the index "+declared.Name, declared.Options, into)
	}
}

// expressionKeys reads a list such as `"at" DESC, title text_pattern_ops` as plain keys, since the server stores it as those.
// Any other list stays an expression.
func (l *lowering) expressionKeys(t *catalog.Table, list string) (keys []catalog.Key, expression string) {
	for tokens := sqlscan.PostgreSQL.List(list); len(tokens) > 0; {
		end := 0
		for depth := 0; end < len(tokens) && (depth > 0 || !tokens[end].Is(",")); end++ {
			if tokens[end].Is("(", "[") {
				depth++
			} else if tokens[end].Is(")", "]") {
				depth--
			}
		}
		l.sql(sqlscan.Span(list, tokens[:max(end, 1)]))
		keys, tokens = append(keys, plainKey(t, tokens[:end])), tokens[min(end+1, len(tokens)):]
	}
	if len(keys) == 0 || slices.Contains(keys, catalog.Key{}) {
		return []catalog.Key{{}}, list
	}
	return keys, ""
}

// plainKey is zero unless the tokens are a column, and perhaps an operator class and an order.
func plainKey(t *catalog.Table, tokens []sqlscan.Token) (key catalog.Key) {
	if last := len(tokens) - 1; last > 0 && tokens[last].Is("ASC", "DESC") {
		key.Descending, tokens = tokens[last].Is("DESC"), tokens[:last]
	}
	if len(tokens) == 2 && tokens[1].Kind == sqlscan.Word {
		key.Class, tokens = tokens[1].Name(), tokens[:1]
	}
	if len(tokens) != 1 || !tokens[0].IsName() || t.Column(tokens[0].Name()) == nil {
		return catalog.Key{}
	}
	key.Column = tokens[0].Name()
	return key
}

// searchDocument must be the very expression that Prisma's client searches, or the server would not use the index.
func (l *lowering) searchDocument(declared index) string {
	const weights = "ABCD"
	var options struct {
		Language     string
		WeightGroups [][]string
	}
	l.options(declared, &options)
	groups, columns := options.WeightGroups, len(slices.Concat(options.WeightGroups...))
	if columns == 0 || len(groups) > len(weights) {
		l.refuse("a full-text index with %d groups", len(groups))
		return ""
	}
	var parts []string
	for i, group := range groups {
		for _, name := range group {
			part := sqltext.Quote(`"`, name)
			if columns > 1 {
				part = "coalesce(" + part + ", '')"
			}
			if part = "to_tsvector(" + marker.Literal(options.Language) + ", " + part + ")"; len(groups) > 1 {
				part = "setweight(" + part + ", '" + weights[i:i+1] + "')"
			}
			parts = append(parts, part)
		}
	}
	return "(" + strings.Join(parts, " || ") + ")"
}
