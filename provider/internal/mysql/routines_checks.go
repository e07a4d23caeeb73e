package mysql

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/routine"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// parsedProgram is a stored program with the objects that its body names.
type parsedProgram struct {
	storedProgram
	routine.Body
}

// parseRemaining parses the programs' bodies. The triggers of dropped tables are noted as losses instead.
func (r *compiler) parseRemaining(programs []storedProgram) []parsedProgram {
	var readings []parsedProgram
	for _, p := range programs {
		owner := slices.IndexFunc(r.changes, func(c *tableChange) bool {
			return c.From != nil && r.isTableName(c, p.Table) && c.has(plan.DropTable)
		})
		if owner < 0 {
			readings = append(readings, parsedProgram{p, p.read()})
			continue
		}
		c := r.changes[owner]
		r.Dropped = append(r.Dropped,
			compile.DroppedObject{Object: plan.Object{Parent: c.From.Name}, Change: "drop table " + c.name(), What: p.String()})
	}
	return readings
}

// means reports whether a name in a body refers to the table.
func (r *compiler) means(written catalog.Name, table *catalog.Table) bool {
	return strings.EqualFold(written.Name, table.OldName.Name) &&
		(written.Namespace == "" || strings.EqualFold(written.Namespace, r.database))
}

func (r *compiler) among(written []catalog.Name, table *catalog.Table) bool {
	return slices.ContainsFunc(written, func(name catalog.Name) bool { return r.means(name, table) })
}

// keywords are the reserved words that are common as columns' names. A column so named must be quoted or qualified.
var keywords = []string{"order", "group", "key", "from", "to", "by", "in", "desc", "limit", "values", "index", "default", "left", "right"}

func (r *compiler) usesColumn(p parsedProgram, table *catalog.Table, column *catalog.Column) bool {
	if slices.Contains(keywords, strings.ToLower(column.OldName)) && !quotesOrQualifies(p.Text, column.OldName) {
		return false
	}
	return slices.ContainsFunc(p.Columns, func(used routine.Column) bool {
		return strings.EqualFold(used.Name, column.OldName) && r.among(used.Tables, table)
	})
}

// quotesOrQualifies reports whether a body has the name in quotes or after a dot, where it is no keyword.
func quotesOrQualifies(body, name string) bool {
	var previous sqlscan.Token
	for token := range sqlscan.MySQL.Tokens(body) {
		// A string may be a name under ANSI_QUOTES, or SQL for PREPARE.
		if strings.EqualFold(token.Name(), name) && (token.Text[0] == '`' || token.Text[0] == '"' || previous.Is(".")) ||
			token.Kind == sqlscan.String && quotesOrQualifies(token.Value(), name) {
			return true
		}
		previous = token
	}
	return false
}

// checkProgram finds the renamed or dropped objects that a program needs. The server would allow the change, and the next call would fail.
func (r *compiler) checkProgram(c *tableChange, p parsedProgram) {
	if p.Text == "" {
		if c.has(plan.DropTable, plan.RenameTable) || slices.ContainsFunc(c.From.Columns, c.losesName) {
			r.AddWarning("%s was not checked against the renames and drops, since this account may not read its body", p)
		}
		return
	}
	if r.among(p.Tables, c.From) {
		if c.has(plan.DropTable, plan.RenameTable) {
			r.AddObstacle("%s needs table %s", p, c.From.OldName.Name)
			return
		}
		r.checkIndexHints(c, p.String(), sqlscan.MySQL.List(p.Text))
	}
	for _, column := range c.From.Columns {
		if !c.has(plan.DropTable) && c.losesName(column) && r.usesColumn(p, c.From, column) {
			r.AddObstacle("%s needs column %s.%s", p, c.name(), column.OldName)
		}
	}
}

func (r *compiler) checkInserts(p parsedProgram) {
	for _, insert := range p.Inserts {
		var target, source []plan.Step
		for _, c := range r.changes {
			if c.From == nil || c.To == nil {
				continue
			}
			if r.means(insert.Table, c.From) {
				target = c.steps
			}
			if r.among(insert.Row, c.From) {
				source = append(source, c.steps...)
			}
		}
		for _, fault := range insert.Obstacles(target, source) {
			r.AddObstacle("%s %s", p, fault)
		}
	}
}
