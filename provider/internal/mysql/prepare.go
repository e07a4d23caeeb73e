package mysql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// preparation finds the hand-made objects that a plan would destroy or break.
type preparation struct {
	*renderer
	findings compile.Findings
	// database is the current one's name, by which a body may qualify a table.
	database string
}

// Compile writes a plan's program, and finds out what the server would reject halfway through it.
func (Dialect) Compile(ctx context.Context, db session.Session, p *plan.Plan) (*program.Program, error) {
	r := &preparation{renderer: newRenderer(p)}
	if len(r.changes) == 0 {
		return r.compile(nil, r.findings), nil
	}
	var err error
	if r.rules, err = readServerRules(ctx, db); err != nil {
		return nil, err
	}
	r.settlePrimaryKeys()
	if err := r.dependents(ctx, db); err != nil {
		return nil, err
	}
	r.checkForeignKeys()
	r.checkColumnChanges()
	if err := r.shorten(ctx, db); err != nil {
		return nil, err
	}
	if err := r.checkCharsets(ctx, db); err != nil {
		return nil, err
	}
	if err := r.measure(ctx, db); err != nil {
		return nil, err
	}
	if definesTimestamp(p) {
		if r.implicitTimestamps, err = canSwitchOn(ctx, db, "explicit_defaults_for_timestamp"); err != nil {
			return nil, err
		}
	}
	statements := r.statements()
	if len(statements) > 1 && len(r.findings.Obstacles) == 0 {
		err = r.rehearse(ctx, db)
	}
	return r.compile(statements, r.findings), err
}

// checkColumnChanges names what a change does to a column beyond what the schema says, and what the server would not allow.
func (r *preparation) checkColumnChanges() {
	for _, step := range r.plan.Steps {
		from, to, table := step.Column.From, step.Column.To, step.Table.From
		if table != nil && tableDetails(table).systemVersioned && !r.rules.altersHistory && step.Kind != plan.RenameColumn && (from != nil || to != nil) {
			r.obstacle("table %s is system-versioned, and its columns can change only with system_versioning_alter_history = KEEP", table.Name.Name)
		}
		if from == nil {
			continue
		}
		switch label := table.Name.Name + "." + from.Name; {
		case to == nil && isGeneratedKey(from):
			r.warn("the primary key that the server generated, %s, makes way for the schema's", label)
		case to == nil:
		case isGeneratedKey(from) && r.rules.generatesPrimaryKey:
			r.obstacle("column %s is the server's, and while sql_generate_invisible_primary_key is on, it cannot be changed or kept beside an @id",
				label)
		case from.Recollated != "":
			r.warn("column %s takes the collation %s, which a foreign key needs", label, from.Recollated)
		case from.OnUpdate != "" && to.OnUpdate == "":
			r.warn("column %s loses its ON UPDATE %s", label, from.OnUpdate)
		}
	}
}

// shorten cuts the strings that are too long for their new type. If there are any, the push needs approval.
func (r *preparation) shorten(ctx context.Context, db session.Session) error {
	for _, step := range r.plan.Steps {
		if step.Conversion != plan.Cast {
			continue
		}
		cut := r.cast(step.Table, step.Column.From, step.Column.To).cut
		if cut == "" {
			continue
		}
		results, err := db.Query(ctx, countWhere(step.Table.From, cut))
		if err != nil {
			return err
		}
		if results[0][0][0] != "0" {
			name, to := quote(step.Column.From.Name), step.Column.To.Type
			size := cmp.Or(to.Size, strconv.Itoa(builtinOf(to).capacity))
			statement := update(step, "LEFT("+name+", "+size+")", "CHAR_LENGTH("+name+") > "+size)
			statement.Steps = []plan.Step{step}
			c := r.byName[step.Table.From.Name.Name]
			c.shortened = append(c.shortened, statement)
		}
	}
	return nil
}

// checkCharsets finds the enum values that a column's character set lacks. Even in strict mode, the server would make them question marks.
func (r *preparation) checkCharsets(ctx context.Context, db session.Session) error {
	for _, step := range r.plan.Steps {
		to := step.Column.To
		if to == nil || to.Type.Inline == "" {
			continue
		}
		charset, values := charsetOf(collationOf(step.Table, to)), quoted(strings.Join(to.Type.Values(), ","))
		if charset == "utf8mb4" {
			continue
		}
		results, err := db.Query(ctx, "SELECT CAST("+textsDiffer("CONVERT("+values+" USING "+charset+")", values)+" AS CHAR)")
		if err != nil {
			return err
		}
		if results[0][0][0] != "0" {
			r.obstacle("column %s.%s is in character set %s, which cannot hold every value of enum %s",
				step.Table.To.Name.Name, to.Name, charset, to.Type.Enum.Name)
		}
	}
	return nil
}

func (r *preparation) obstacle(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.findings.Obstacles, text) {
		r.findings.Obstacles = append(r.findings.Obstacles, text)
	}
}

func (r *preparation) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.findings.Warnings, text) {
		r.findings.Warnings = append(r.findings.Warnings, text)
	}
}
