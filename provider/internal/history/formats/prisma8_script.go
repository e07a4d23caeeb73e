package formats

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/operation"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// operationScript is a migration's SQL, with each operation under its label.
type operationScript struct {
	text       string
	steps      []section
	operations []history.Operation
}

func asScript(operations []operation.Operation) (script operationScript) {
	var text strings.Builder
	written := 0
	writeLines := func(lines string) {
		text.WriteString(lines + "\n")
		written += sqlscan.CountLineEnds(lines + "\n")
	}
	asCheck := func(step operation.Step) history.Check {
		return history.Check{Description: step.Description, SQL: withoutEnd(step.SQL)}
	}
	for _, o := range operations {
		writeLines("-- " + strings.Join(strings.Fields(o.Label), " "))
		for _, step := range o.Execute {
			script.steps = append(script.steps, section{step.SQL, written})
			writeLines(withoutEnd(step.SQL) + ";")
		}
		described := history.Operation{Label: o.Label, LastLine: written, NamesStorage: o.NamesStorage(), Destructive: o.IsDestructive()}
		for _, step := range o.Precheck {
			described.Prechecks = append(described.Prechecks, asCheck(step))
		}
		for _, step := range o.Postcheck {
			described.Postchecks = append(described.Postchecks, asCheck(step))
		}
		script.operations = append(script.operations, described)
	}
	script.text = text.String()
	return script
}

// withoutEnd leaves out the semicolons and comments after the last statement.
func withoutEnd(sql string) string {
	end := 0
	for token := range sqlscan.PostgreSQL.Tokens(sql) {
		if token.Text != ";" {
			end = token.End()
		}
	}
	return sql[:end]
}
