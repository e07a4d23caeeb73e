package mysql

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// checkColumnChanges warns of a change's side effects on a column, and finds the changes that the server's settings forbid.
func (r *compiler) checkColumnChanges() {
	for _, step := range r.plan.Steps {
		from, to, table := step.Column.From, step.Column.To, step.Table.From
		if table != nil && tableDetails(table).systemVersioned && !r.rules.altersHistory &&
			step.Kind != plan.RenameColumn && (from != nil || to != nil) {
			r.AddObstacle("table %s is system-versioned, and its columns can change only with system_versioning_alter_history = KEEP",
				table.Name.Name)
		}
		if from == nil {
			continue
		}
		switch label := table.Name.Name + "." + from.Name; {
		case to == nil && isGeneratedKey(from):
			r.AddWarning("the primary key that the server generated, %s, makes way for the schema's", label)
		case to == nil:
		case isGeneratedKey(from) && r.rules.generatesPrimaryKey:
			r.AddObstacle("column %s is the server's, and while sql_generate_invisible_primary_key is on, "+
				"it cannot be changed or kept beside an @id",
				label)
		case from.NewCollation != "":
			r.AddWarning("column %s takes the collation %s, which a foreign key needs", label, from.NewCollation)
		case from.OnUpdate != "" && to.OnUpdate == "":
			r.AddWarning("column %s loses its ON UPDATE %s", label, from.OnUpdate)
		}
	}
}

// planTruncations adds an UPDATE for the strings that are too long for their new type. If there are any, the push needs approval.
func (r *compiler) planTruncations(ctx context.Context, db session.Session) error {
	for _, step := range r.plan.Steps {
		if step.Conversion != plan.Cast {
			continue
		}
		cut := r.cast(step.Table, step.Column.From, step.Column.To).needsTruncation
		if cut == "" {
			continue
		}
		tooLong, err := session.SelectValue(ctx, db, countWhere(step.Table.From, cut))
		if err != nil {
			return err
		}
		if tooLong != "0" {
			name, to := quote(step.Column.From.Name), step.Column.To.Type
			size := cmp.Or(to.Size, strconv.Itoa(builtinOf(to).capacity))
			statement := update(step, "LEFT("+name+", "+size+")", "CHAR_LENGTH("+name+") > "+size)
			statement.Steps = []plan.Step{step}
			c := r.byName[step.Table.From.Name.Name]
			c.truncations = append(c.truncations, statement)
		}
	}
	return nil
}

// checkCharsets finds the enum values that a column's character set cannot hold. Even in strict mode, the server would store
// them as question marks.
func (r *compiler) checkCharsets(ctx context.Context, db session.Session) error {
	for _, step := range r.plan.Steps {
		to := step.Column.To
		if to == nil || to.Type.Inline == "" {
			continue
		}
		charset, values := charsetOf(collationOf(step.Table, to)), quoted(strings.Join(to.Type.Values(), ","))
		if charset == "utf8mb4" {
			continue
		}
		differ, err := session.SelectValue(ctx, db, "SELECT CAST("+textsDiffer("CONVERT("+values+" USING "+charset+")", values)+" AS CHAR)")
		if err != nil {
			return err
		}
		if differ != "0" {
			r.AddObstacle("column %s.%s is in character set %s, which cannot hold every value of enum %s",
				step.Table.To.Name.Name, to.Name, charset, to.Type.Enum.Name)
		}
	}
	return nil
}
