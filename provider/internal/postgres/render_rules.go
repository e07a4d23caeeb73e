package postgres

import (
	"cmp"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// rule writes a step on a unique constraint, a check or row-level security.
func (r *renderer) rule(s plan.Step) {
	table := r.name(s.Table.To.Name)
	switch s.Kind {
	case plan.AttachIndex:
		if tableDetails(s.Table.From).partitioned {
			// The server cannot give a partitioned index to a constraint.
			r.emit("DROP INDEX %s", r.indexName(s.Table.To, s.Index.To.Name))
			r.createIndex(s.Table.To, s.Index.To)
			return
		}
		r.emit("%s", attachIndex(table, s.Index.To.Name, s.Index.To.Name))
	case plan.DropCheck:
		r.emit("%s", dropConstraint(table, s.Check.From.Name))
	case plan.AddCheck:
		r.emit("%s", addCheck(table, s.Check.To))
	case plan.DropPolicy:
		r.emit("DROP POLICY %s ON %s", quote(s.Policy.From.Name), table)
	case plan.CreatePolicy:
		// The server reads "public" as everyone, even in quotes.
		p := s.Policy.To
		r.emit("CREATE POLICY %s ON %s%s FOR %s TO %s%s%s", quote(p.Name), table, sqltext.If(p.Restrictive, " AS RESTRICTIVE"), p.Command,
			quoteAll(p.Roles), sqltext.If(p.Using != "", " USING ("+p.Using+")"), sqltext.If(p.WithCheck != "", " WITH CHECK ("+p.WithCheck+")"))
	case plan.SetRowSecurity:
		r.emit("ALTER TABLE %s %s ROW LEVEL SECURITY", table, cmp.Or(sqltext.If(s.Table.To.RowSecurity, "ENABLE"), "DISABLE"))
	}
}

func attachIndex(table, constraint, index string) string {
	return "ALTER TABLE " + table + " ADD CONSTRAINT " + quote(constraint) + " UNIQUE USING INDEX " + quote(index)
}

func addCheck(table string, check *catalog.Check) string {
	return "ALTER TABLE " + table + " ADD CONSTRAINT " + quote(check.Name) + " CHECK (" + check.Expression + ")"
}

// expressionsOf is the SQL from the schema in the index, check or policy that a step creates.
func expressionsOf(step plan.Step) string {
	switch step.Kind {
	case plan.CreateIndex:
		return step.Index.To.Expression + " " + step.Index.To.Where
	case plan.AddCheck:
		return step.Check.To.Expression
	case plan.CreatePolicy:
		return step.Policy.To.Using + " " + step.Policy.To.WithCheck
	}
	return ""
}

// removedProtections need approval as losses do, since other roles may then see rows that were hidden from them.
func removedProtections(p *plan.Plan) (removed []program.DroppedObject) {
	for _, step := range p.Steps {
		if object, what := step.RemovedProtection(); what != "" {
			removed = append(removed, program.DroppedObject{
				Name: p.Label(object), Description: "remove " + what + " from " + p.Label(plan.Object{Parent: object.Parent}),
				Object: "it decides who may see and change the rows",
			})
		}
	}
	return removed
}
