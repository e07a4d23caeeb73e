package postgres

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/scriptreview"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

const (
	concurrently = "Write %s CONCURRENTLY, in a migration of its own."
	validateLate = "Add it NOT VALID, and VALIDATE CONSTRAINT in a later migration."
	stillLocked  = "keeps the lock that the same transaction took to alter it, and blocks its users"
)

func (r reviewer) Blocks(op scriptreview.Operation) (effect, remedy string) {
	switch op.Kind {
	case scriptreview.BuildIndex:
		if effect = "blocks writes"; op.Locked {
			effect += ", and reads too if the same transaction has locked them out,"
		}
		if tableDetails(op.Table.Table).partitioned {
			return effect, "Create it ON ONLY the table, build each partition's index CONCURRENTLY, and attach those."
		}
		return effect, fmt.Sprintf(concurrently, "CREATE INDEX")
	case scriptreview.DropIndex:
		return "locks the table until its transaction ends, and blocks reads and writes", fmt.Sprintf(concurrently, "DROP INDEX")
	case scriptreview.Reindex:
		return "blocks writes and nearly all reads", fmt.Sprintf(concurrently, "REINDEX")
	case scriptreview.Refresh:
		return "blocks reads", "Give it a unique index, and write REFRESH MATERIALIZED VIEW CONCURRENTLY."
	case scriptreview.AddKey:
		if sqlscan.Starts(op.Clause, "EXCLUDE") {
			return scans, "An exclusion constraint has no other form, so add it at a quiet time."
		}
		return scans, "CREATE UNIQUE INDEX CONCURRENTLY first, then add the constraint USING INDEX."
	case scriptreview.AddForeignKey:
		return "scans the table, and blocks writes to it and to its parent", validateLate
	case scriptreview.AddCheck:
		return scans, validateLate
	case scriptreview.SetNotNull:
		return scans, "First add CHECK (column IS NOT NULL) NOT VALID, and VALIDATE CONSTRAINT in a later migration. " +
			"SET NOT NULL is then instant."
	case scriptreview.Attach:
		return scans, "First give it a valid CHECK constraint that matches the partition's bounds, which spares the scan."
	case scriptreview.AddColumn:
		return addColumnBlocks(op)
	case scriptreview.ChangeType:
		step := plan.Step{Kind: plan.AlterColumn, Conversion: r.Convert(op.From.Type, op.To.Type)}
		if step.Column.From, step.Column.To = &op.From, &op.To; op.Computes || rewrites(step) {
			return copies, "Add a column of the new type, fill it in batches, and then switch to it."
		}
	case scriptreview.Rewrite:
		return copies, "Fill a new table in batches and switch to it, or do this at a quiet time."
	case scriptreview.Compact:
		return copies, "Use a plain VACUUM, or pg_repack."
	case scriptreview.Lock:
		return "blocks its users until the transaction ends", "Keep that transaction short, or do without the lock."
	case scriptreview.Recount:
		return scans, "Approve the drop, and it is instant."
	case scriptreview.WriteAll:
		return cmp.Or(sqltext.If(op.Locked, stillLocked), "locks every row, and blocks writes"),
			"Change the rows in batches, each in a transaction of its own."
	case scriptreview.Validate, scriptreview.WriteSome, scriptreview.Copy:
		if op.Locked {
			return stillLocked, "Move it to a later migration, or put COMMIT before it."
		}
	}
	return "", ""
}

func addColumnBlocks(op scriptreview.Operation) (effect, remedy string) {
	has := func(words ...string) bool { return sqlscan.Index(op.Clause, words...) >= 0 }
	switch {
	case op.To.Generated && has("STORED"):
		return copies, "Add a plain column, keep it filled with a trigger, and fill the old rows in batches."
	case op.To.Autoincrement, hasVolatileDefault(op.Clause):
		return copies, "Add it without a default, then SET DEFAULT, and fill the old rows in batches."
	case has("UNIQUE", "PRIMARY"):
		return scans, "Add the column alone, CREATE UNIQUE INDEX CONCURRENTLY, then add the constraint USING INDEX."
	// The server does not check a foreign key on a column that is NULL in every row.
	case has("CHECK"), has("REFERENCES") && has("DEFAULT"):
		return scans, "Add the column alone, then its constraint NOT VALID, and VALIDATE CONSTRAINT in a later migration."
	}
	return "", ""
}

// stableCalls give the same value for every row, so that a default which has no others is stored once.
var stableCalls = strings.Fields(`DEFAULT CAST NOW CURRENT_TIMESTAMP CURRENT_TIME LOCALTIMESTAMP LOCALTIME TRANSACTION_TIMESTAMP
	STATEMENT_TIMESTAMP TIMEZONE DATE_TRUNC DATE_PART EXTRACT TO_TIMESTAMP TO_CHAR MAKE_INTERVAL CURRENT_SETTING COALESCE CONCAT LOWER
	UPPER MD5 ROUND FLOOR ROW TO_JSON TO_JSONB JSON_BUILD_OBJECT JSONB_BUILD_OBJECT JSON_BUILD_ARRAY JSONB_BUILD_ARRAY VARYING`)

// hasVolatileDefault takes any other function to be volatile, as the server does unless it is told otherwise.
func hasVolatileDefault(definition []sqlscan.Token) bool {
	start := sqlscan.Index(definition, "DEFAULT")
	for i := start + 1; start >= 0 && i+1 < len(definition) && !definition[i].Is("CHECK", "REFERENCES", "CONSTRAINT"); i++ {
		if token := definition[i]; token.IsName() && definition[i+1].Is("(") && !token.Is(stableCalls...) && !definition[i-1].Is(":", "AS") {
			return true
		}
	}
	return false
}
