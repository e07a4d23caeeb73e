package mysql

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

const (
	innoDB = "InnoDB"

	copies       = "copies it, and blocks writes"
	blocksWrites = "blocks writes"
	// A change that is allowed only for want of rows to lose runs under LOCK TABLES.
	copiesHeld = "copies it, and blocks writes, and unless it is approved also reads,"
	scansHeld  = "scans it unless it is approved, and blocks reads and writes"
)

// measure finds the sizes of the large tables that the plan changes.
func (r *preparation) measure(ctx context.Context, db session.Session) error {
	live := slices.DeleteFunc(slices.Clone(r.changes), func(c *change) bool { return c.From == nil || c.To == nil })
	if len(live) == 0 {
		return nil
	}
	var results []session.Rows
	read := func() (err error) {
		names := sqltext.List(live, func(c *change) string { return quoted(c.From.OldName.Name) })
		results, err = db.Query(ctx, listing("TABLES", "TABLE_NAME IN ("+names+") AND TABLE_SCHEMA", []string{"TABLE_NAME"},
			"TABLE_NAME", "DATA_LENGTH + INDEX_LENGTH", "TABLE_ROWS"))
		return err
	}
	var err error
	if variantOf(r.plan.Live) == mariaDB {
		err = read()
	} else {
		// MySQL would answer with what it found up to a day ago.
		err = under(ctx, db, "information_schema_stats_expiry", 0, read)
	}
	if err != nil {
		return err
	}
	for _, row := range results[0] {
		// An engine that has no figure gives NULL, which counts as small.
		bytes, _ := strconv.ParseInt(row[1], 10, 64)
		rows, _ := strconv.ParseInt(row[2], 10, 64)
		if bytes < program.LargeTable {
			continue
		}
		if i := slices.IndexFunc(live, func(c *change) bool { return r.names(c, row[0]) }); i >= 0 {
			live[i].size = &program.Size{Bytes: bytes, Rows: rows}
		}
	}
	return nil
}

// online reports whether the table is large, and its engine can change it beside writers.
func (c *change) online() bool { return c.size != nil && tableDetails(c.From).engine == innoDB }

// noteStalls marks what holds the application up for as long as a large table takes.
func (r *renderer) noteStalls(b *compile.Builder) {
	var notes []string
	for _, c := range r.changes {
		if c.size == nil {
			continue
		}
		for _, step := range c.steps {
			if what, effect := r.hindrance(c, step); effect != "" {
				if note := program.StallMessage(c.name(), *c.size, what, effect); !slices.Contains(notes, note) {
					notes = append(notes, note)
					b.Stall(step, note)
				}
			}
		}
	}
}

// hindrance has no effect for a step that the server does at once, or beside writers.
func (r *renderer) hindrance(c *change, step plan.Step) (what, effect string) {
	if !c.online() {
		return "a change to a " + tableDetails(c.From).engine + " table", sqltext.If(step.Kind != plan.RenameTable, copies)
	}
	from, to := step.Column.From, step.Column.To
	switch step.Kind {
	case plan.AlterColumn:
		if step.Conversion == plan.Remake {
			return "making column " + to.Name + " anew", scansHeld
		}
		if step.Conversion == plan.Cast {
			return "changing column " + to.Name, copiesHeld
		}
		return "changing column " + to.Name, sqltext.If(to.Autoincrement && !from.Autoincrement || !r.keepsBytes(step), copies)
	case plan.AddColumn:
		if variantOf(r.plan.Live) != mariaDB && strings.HasPrefix(to.Default, "(") {
			return "adding column " + to.Name, copies
		}
		return "adding column " + to.Name, sqltext.If(to.Autoincrement, blocksWrites)
	case plan.DropColumn:
		return "dropping column " + from.Name, scansHeld
	case plan.CreateIndex:
		return "building index " + step.Index.To.Name, sqltext.If(step.Index.To.Method != "", blocksWrites)
	case plan.DropIndex:
		replaced := slices.ContainsFunc(c.indexesLeft(), func(index *catalog.Index) bool { return index.Primary })
		return "dropping the primary key", sqltext.If(step.Index.From.Primary && !replaced, copies)
	case plan.AddForeignKey:
		return "adding foreign key " + step.ForeignKey.To.Name, sqltext.If(!r.inPlace(c, step), copies)
	}
	return "", ""
}

// keepsBytes reports whether a column's stored values are already those of its new type.
func (r *renderer) keepsBytes(step plan.Step) bool {
	from, to := step.Column.From.Type, step.Column.To.Type
	switch {
	case len(step.Column.From.Relabeled) > 0:
		return false
	case from.Inline != "" && to.Inline != "":
		before, after := from.Values(), to.Values()
		return len(after) >= len(before) && slices.Equal(after[:len(before)], before) && (len(before) > 255) == (len(after) > 255)
	case from.Name == "VARCHAR" && to.Name == "VARCHAR":
		// A length takes a second byte from 256 bytes on. MariaDB decides that by the value, from 128 on.
		width := max(map[string]int{"utf8mb4": 4, "utf8mb3": 3, "utf8": 3}[charsetOf(collationOf(step.Table, step.Column.To))], 1)
		before, _ := sizes(from)
		after, _ := sizes(to)
		return before*width > 255 || after*width <= 255 || variantOf(r.plan.Live) == mariaDB && before*width < 128
	}
	return step.Conversion == plan.Unchanged || widens(from, to) && widens(to, from)
}

// inPlace reports whether a foreign key is added unchecked. Its orphans must have been counted beforehand.
func (r *renderer) inPlace(c *change, step plan.Step) bool {
	key, count := step.ForeignKey.To, counter{r}
	// InnoDB has no SET DEFAULT, and what it makes of one depends on the algorithm.
	if !c.online() || key.OnDelete == "SET DEFAULT" || key.OnUpdate == "SET DEFAULT" {
		return false
	}
	_, _, known := count.future(step.Table, wholeKeys(key.Columns))
	if known && step.Target.From != nil {
		_, _, known = count.future(step.Target, wholeKeys(key.References))
	}
	return known
}
