package mysql

import (
	"context"
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// checkedAfterwards ends a statement whose foreign keys are added without the server's check of the
// rows, for which it would copy the table.
const checkedAfterwards = " /* the rows are checked afterwards */"

// Run sends one statement of a push.
func (d Dialect) Run(ctx context.Context, db session.Session, statement push.Statement) error {
	if !strings.Contains(statement.SQL, " TIMESTAMP(") && !strings.Contains(statement.SQL, " timestamp") {
		return d.send(ctx, db, statement)
	}
	// Without this, a required TIMESTAMP gets a default and an ON UPDATE that no one asked for.
	return switchedOn(ctx, db, "explicit_defaults_for_timestamp", func() error { return d.send(ctx, db, statement) })
}

func (d Dialect) send(ctx context.Context, db session.Session, statement push.Statement) error {
	switch {
	// These queue in front of no one.
	case strings.HasPrefix(statement.SQL, "CREATE"), strings.HasPrefix(statement.SQL, "UPDATE"):
		return db.Exec(ctx, statement.SQL)
	case strings.HasSuffix(statement.SQL, checkedAfterwards):
		return d.addKeysInPlace(ctx, db, statement)
	}
	return d.bounded(ctx, db, statement.SQL)
}

// addKeysInPlace looks for orphans once the keys hold for every writer, and takes the keys back if
// there is one. That can only be a row written since the push first counted.
func (d Dialect) addKeysInPlace(ctx context.Context, db session.Session, statement push.Statement) error {
	if err := under(ctx, db, "foreign_key_checks", 0, func() error { return d.bounded(ctx, db, statement.SQL) }); err != nil {
		return err
	}
	err := verifyKeys(ctx, db, statement.Steps)
	if err == nil {
		return nil
	}
	undo := "ALTER TABLE " + quote(statement.Steps[0].Table.From.Name.Name) + " " +
		join(statement.Steps, func(step plan.Step) string { return "DROP FOREIGN KEY " + quote(step.ForeignKey.To.Name) })
	if d.bounded(ctx, db, undo) != nil {
		return failure.New(failure.Permanent, "", "a foreign key was added, but is not known to hold for the older rows: %s", failure.From(err).Message).
			WithHint("To have them checked, run this and push again:   %s", undo)
	}
	return notRun(err)
}

func verifyKeys(ctx context.Context, db session.Session, steps []plan.Step) error {
	for _, step := range steps {
		key, table := step.ForeignKey.To, step.Table.From.Name.Name
		var present, matches []string
		for i, column := range key.Columns {
			present = append(present, "NOT (child."+quote(column)+" <=> NULL)")
			matches = append(matches, "parent."+quote(key.References[i])+" = child."+quote(column))
		}
		results, err := db.Query(ctx, fmt.Sprintf("SELECT CAST(COUNT(*) AS CHAR) FROM %s child WHERE %s AND NOT EXISTS (SELECT 1 FROM %s parent WHERE %s)",
			quote(table), strings.Join(present, " AND "), quote(key.Target.Name), strings.Join(matches, " AND ")))
		if err != nil {
			return err
		}
		if orphans := results[0][0][0]; orphans != "0" {
			return failure.New(failure.Permanent, "", "foreign key %s does not hold: rows of %s with no match in %s: %s", key.Name, table, key.Target.Name, orphans).
				WithHint("Correct or delete those rows, then push again.")
		}
	}
	return nil
}
