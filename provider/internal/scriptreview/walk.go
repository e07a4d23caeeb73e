package scriptreview

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// maxTokens bounds the memory for one statement. Only lists of values are longer, and what such a statement does is clear by then.
const maxTokens = 100_000

// walk is one pass through the pending scripts.
type walk struct {
	dialect Dialect
	syntax  sqlscan.Dialect
	options Options
	// offline says that there is no catalog. The walk then notes what it would ask for in scope, and in needed whether it must.
	offline, needed bool
	scope           Scope

	home, user  string
	foldsTables bool
	defaultPath []string
	// now are the settings in force. The other two will be once the transaction and the script have ended.
	now, afterTransaction, afterScript settings

	// tables has nil for a name that has been given up, and all has the tables in the order in which they became known.
	tables      map[catalog.Name]*table
	all         []*table
	indexes     map[catalog.Name]*table
	types       map[catalog.Name]*userType
	madeSchemas map[string]bool
	// scriptedViews are the views that a script drops or creates by name.
	scriptedViews map[string]bool
	// vacancies are the dropped tables, under each name by which a copy could take their place.
	vacancies map[catalog.Name]*vacancy
	// locked are the tables that this transaction has locked against writers, and untilCommit are those that end with it.
	locked      map[*table]bool
	untilCommit []*table

	// at and statement are those that are being read.
	at        place
	statement clause

	findings []*finding
	stalls   []stall
	stalled  map[stallKey]bool
	unjudged []string
}

// walkThrough takes nil for the catalog of an offline walk.
func walkThrough(dialect Dialect, options Options, live *Catalog, scripts []Script) *walk {
	w := &walk{
		dialect: dialect, syntax: dialect.Syntax(), options: options, offline: live == nil,
		defaultPath: []string{dialect.Home()}, foldsTables: dialect.Syntax() == sqlscan.SQLite,
		tables: map[catalog.Name]*table{}, indexes: map[catalog.Name]*table{}, types: map[catalog.Name]*userType{},
		madeSchemas: map[string]bool{}, scriptedViews: map[string]bool{}, vacancies: map[catalog.Name]*vacancy{},
		locked: map[*table]bool{}, stalled: map[stallKey]bool{},
	}
	if live != nil && len(live.Path) > 0 {
		w.defaultPath = live.Path
	}
	w.home, w.now.path, w.afterScript.path = w.defaultPath[0], w.defaultPath, w.defaultPath
	if live != nil {
		w.load(live)
	}
	for _, script := range scripts {
		w.afterTransaction = w.afterScript
		for i, statement := range script.Statements {
			if i == 0 && !options.OneTransaction || i > 0 && statement.Transaction != script.Statements[i-1].Transaction {
				w.beginTransaction()
			}
			w.at = place{script.Name, statement.Index, statement.Line}
			if w.read(statement.SQL); !w.set(w.statement, statement.ForScript) && !statement.Committed {
				w.follow(w.statement)
			}
		}
	}
	return w
}

func (w *walk) postgres() bool { return w.syntax == sqlscan.PostgreSQL }

func (w *walk) mysql() bool { return w.syntax == sqlscan.MySQL }

func (w *walk) load(live *Catalog) {
	w.user, w.foldsTables = live.User, live.FoldsTables
	w.loadTypes(live.Types)
	for _, stored := range live.Tables {
		t := w.addOrigin(stored)
		for _, definition := range stored.Columns {
			typed, named := *definition, (*userType)(nil)
			if spelled := stored.UserTypes[typed.Name]; spelled != "" {
				typed.Type, named = w.readType(w.syntax.List(spelled))
			}
			t.addField(typed).userType = named
		}
		for _, index := range stored.Indexes {
			w.indexes[catalog.Name{Namespace: stored.Name.Namespace, Name: index.Name}] = t
		}
		for _, check := range stored.NotNullChecks {
			t.checks = append(t.checks, &notNullCheck{check.Name, w.column(t, check.Column), check.Valid})
		}
	}
	for _, t := range w.all {
		for _, key := range t.origin.ForeignKeys {
			w.addForeignKey(t, *key)
		}
	}
}

func (w *walk) beginTransaction() {
	w.now = w.afterTransaction
	clear(w.locked)
	for _, t := range w.untilCommit {
		w.removeTable(t)
	}
	w.untilCommit = nil
}

// read uses the last statement's memory again, so whatever keeps a clause must copy it.
func (w *walk) read(sql string) {
	w.statement = w.statement[:0]
	for token := range w.syntax.Tokens(sql) {
		if len(w.statement) == maxTokens {
			break
		}
		if token.Kind != sqlscan.Executable {
			w.statement = append(w.statement, token)
		}
	}
}

// follow applies a statement to the model. One that is not listed neither discards nor blocks anything.
func (w *walk) follow(c clause) {
	switch {
	case c.take("CREATE"):
		w.create(c)
	case c.take("ALTER"):
		w.alter(c)
	case c.take("DROP"):
		w.drop(c)
	case c.take("RENAME TABLE", "RENAME TABLES"):
		w.renameTables(c)
	case c.take("TRUNCATE"):
		w.truncate(c)
	case c.starts("WITH"):
		w.with(c)
	case c.take("INSERT", "REPLACE"):
		w.insert(c)
	case c.take("UPDATE"):
		w.update(c)
	case c.take("DELETE"):
		w.delete(c)
	case c.take("SELECT"), w.mysql() && c.take("DO"):
		w.selectList(c)
	case c.starts("VACUUM", "CLUSTER", "REINDEX", "REFRESH", "OPTIMIZE", "LOCK"):
		w.maintain(c)
	// These run the statement that they are given.
	case c.take("SET STATEMENT"):
		w.follow(c.after("FOR"))
	case c.take("EXPLAIN"), w.mysql() && c.starts("ANALYZE"):
		if options := c.group(); c.take("ANALYZE") || options.has("ANALYZE") {
			_, explained := c.cut("INSERT", "UPDATE", "DELETE", "WITH", "CREATE", "MERGE", "EXECUTE")
			w.follow(explained)
		}
	case c.starts("DO", "CALL", "EXECUTE", "MERGE", "ATTACH", "ROLLBACK", "BEGIN", "IF", "CASE", "WHILE", "LOOP", "REPEAT", "FOR"):
		w.cannotJudge(strings.ToUpper(c[0].Text))
	}
}

func (w *walk) cannotJudge(what string) { w.unjudged = append(w.unjudged, what+" in "+w.at.String()) }

// knownEmpty reports whether the runner has seen that a namespace has no tables.
func (w *walk) knownEmpty(namespace string) bool { return w.options.Empty && namespace == w.home }

// mayLose notes that only the database can tell what is lost in a namespace. A guard does not rely on its being empty,
// since the role's search path may lead elsewhere.
func (w *walk) mayLose(namespace string) {
	w.needed = w.needed || w.options.Guard || !w.knownEmpty(namespace)
}

// wanted is the scope with each name once.
func (w *walk) wanted() Scope {
	scope := w.scope
	for _, list := range []*[]string{&scope.Namespaces, &scope.Tables, &scope.Sized, &scope.Indexes} {
		*list = slices.Compact(slices.Sorted(slices.Values(*list)))
	}
	scope.Namespaces = slices.DeleteFunc(scope.Namespaces, func(namespace string) bool { return namespace == temporary })
	return scope
}
