package session

import (
	"context"
	"database/sql"
	"strconv"
)

// ReadRows reads the last of a call's results that has columns, and closes them.
func ReadRows(results *sql.Rows) (last Rows, err error) {
	defer results.Close()
	for more := true; more; more = results.NextResultSet() {
		columns, _ := results.Columns()
		if len(columns) > 0 {
			last = nil
		}
		values, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		for results.Next() {
			if err := results.Scan(targets...); err != nil {
				return nil, err
			}
			row := make([]string, len(values))
			for i, value := range values {
				row[i] = value.String
			}
			last = append(last, row)
		}
	}
	return last, results.Err()
}

// Counts runs queries that each give one whole number. With a rejection, it returns the numbers before it.
func Counts(ctx context.Context, db Session, queries []string) ([]int64, error) {
	results, rejected := db.Query(ctx, queries...)
	counts := make([]int64, len(results))
	for i, rows := range results {
		var err error
		if counts[i], err = strconv.ParseInt(rows.Value(), 10, 64); err != nil {
			return nil, err
		}
	}
	return counts, rejected
}
