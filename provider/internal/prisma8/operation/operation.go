// Package operation reads the ops.json of a Prisma 8 migration for PostgreSQL.
package operation

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
)

// Operation is one change, with the queries that say whether it may run and whether it has taken effect.
type Operation struct {
	ID, Label, Summary           string
	OperationClass, InvariantID  string
	Precheck, Execute, Postcheck []Step
	Target                       target
	Meta                         json.RawMessage
}

// Step is one statement or query. Parse has put its parameters into its SQL.
type Step struct {
	Description, SQL, Object string
	Params                   []json.RawMessage
	Expectation, Meta        json.RawMessage
}

type target struct {
	ID      string
	Details json.RawMessage
}

// object is what an operation works on. An extension may describe it in other terms, which leave this empty.
type object struct{ ObjectType, Schema, Table, Name string }

func (o Operation) object() (found object) {
	_ = json.Unmarshal(o.Target.Details, &found)
	return found
}

// Parse refuses a field or a class that it does not know, since either could change how an operation must run.
func Parse(text string) ([]Operation, error) {
	var targets []struct{ Target target }
	if err := json.Unmarshal([]byte(text), &targets); err != nil {
		return nil, err
	}
	for _, o := range targets {
		if o.Target.ID != "postgres" {
			return nil, fmt.Errorf("it is for the target %q, and only postgres is deployed without Prisma", o.Target.ID)
		}
	}
	var operations []Operation
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&operations); err != nil {
		return nil, err
	}
	for _, o := range operations {
		if !slices.Contains([]string{"additive", "widening", "destructive", "data"}, o.OperationClass) {
			return nil, fmt.Errorf("operation %s has the unknown class %q", o.ID, o.OperationClass)
		}
		for _, steps := range [][]Step{o.Precheck, o.Execute, o.Postcheck} {
			for i := range steps {
				var err error
				if steps[i].SQL, err = bind(steps[i].SQL, steps[i].Params); err != nil {
					return nil, fmt.Errorf("in operation %s, %w", o.ID, err)
				}
			}
		}
	}
	return operations, nil
}

// IsDestructive reports whether the operation can lose rows or values.
func (o Operation) IsDestructive() bool { return o.OperationClass == "destructive" }

// NamesStorage reports whether the operation makes or renames a table or a column.
func (o Operation) NamesStorage() bool {
	return strings.HasPrefix(o.ID, "table.") || strings.HasPrefix(o.ID, "column.") ||
		slices.Contains([]string{"table", "column"}, o.object().ObjectType) && strings.Contains(strings.ToLower(o.ID), "rename")
}

// Invariants are those that the operations provide, in order.
func Invariants(operations []Operation) (names []string) {
	for _, o := range operations {
		if o.InvariantID != "" {
			names = append(names, o.InvariantID)
		}
	}
	slices.SortFunc(names, marker.CompareStrings)
	return names
}

// ForLedger is a parsed ops.json as the ledger has it. There, an operation that was skipped has only its postchecks, and says why.
func ForLedger(text string, skipped []int) string {
	var operations []any
	// Parse has read the same text.
	_ = json.Unmarshal([]byte(text), &operations)
	for _, i := range skipped {
		fields, _ := operations[i].(map[string]any)
		own, _ := fields["meta"].(map[string]any)
		meta := map[string]any{}
		maps.Copy(meta, own)
		meta["runner"] = map[string]any{"skipped": true, "reason": "postcheck_pre_satisfied"}
		fields["precheck"], fields["execute"], fields["meta"] = []any{}, []any{}, meta
		delete(fields, "invariantId")
	}
	return marker.Canonical(operations)
}
