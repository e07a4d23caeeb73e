package session

import "database/sql"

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
