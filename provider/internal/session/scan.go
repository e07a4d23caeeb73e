package session

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
)

// Scan reads each row into a struct, whose fields are in the order of the query's columns. A field is a string,
// a whole number, a bool ("true" or "1"), or anything else from JSON. NULL leaves it at its zero value.
func Scan[T any](rows Rows) ([]T, error) {
	records := make([]T, 0, len(rows))
	err := ScanEach(rows, func(record T) error {
		records = append(records, record)
		return nil
	})
	return records, err
}

// ScanEach is Scan for a long result. It passes each struct to read, and keeps none of them.
func ScanEach[T any](rows Rows, read func(T) error) error {
	var record, zero T
	// Reflection finds the fields once, and every row is then read through plain pointers.
	value := reflect.ValueOf(&record).Elem()
	fields := make([]any, value.NumField())
	for n := range fields {
		fields[n] = value.Field(n).Addr().Interface()
	}
	for _, row := range rows {
		if len(row) != len(fields) {
			return fmt.Errorf("reading %s: the server sent %d columns", value.Type(), len(row))
		}
		record = zero
		for n, text := range row {
			if err := scanField(fields[n], text); err != nil {
				return fmt.Errorf("reading %s.%s: %w", value.Type(), value.Type().Field(n).Name, err)
			}
		}
		if err := read(record); err != nil {
			return err
		}
	}
	return nil
}

func scanField(field any, text string) (err error) {
	if text == "" {
		return nil
	}
	switch field := field.(type) {
	case *string:
		*field = text
	case *bool:
		*field = text == "true" || text == "1"
	case *int:
		*field, err = strconv.Atoi(text)
	case *int64:
		*field, err = strconv.ParseInt(text, 10, 64)
	default:
		err = json.Unmarshal([]byte(text), field)
	}
	return err
}

// Read is a query, with what is to be done with its rows.
type Read struct {
	query string
	scan  func(Rows) error
}

// Into pairs a query with the function that takes each of its rows.
func Into[T any](query string, read func(T) error) Read {
	return Read{query, func(rows Rows) error { return ScanEach(rows, read) }}
}

// Collect pairs a query with the slice that is to have its rows.
func Collect[T any](query string, records *[]T) Read {
	return Read{query, func(rows Rows) (err error) {
		*records, err = Scan[T](rows)
		return err
	}}
}

// ReadAll sends the queries in one call, and then reads their rows in the same order.
func ReadAll(ctx context.Context, db Session, reads ...Read) error {
	if len(reads) == 0 {
		return nil
	}
	queries := make([]string, len(reads))
	for i, read := range reads {
		queries[i] = read.query
	}
	results, err := db.Query(ctx, queries...)
	for i := 0; i < len(reads) && err == nil; i++ {
		err = reads[i].scan(results[i])
	}
	return err
}

// Select runs one query, and reads its rows as Scan does.
func Select[T any](ctx context.Context, db Session, query string) ([]T, error) {
	results, err := db.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	return Scan[T](results[0])
}

// SelectValue runs one query, and returns its Value.
func SelectValue(ctx context.Context, db Session, query string) (string, error) {
	results, err := db.Query(ctx, query)
	if err != nil {
		return "", err
	}
	return results[0].Value(), nil
}

// Value is the first column of the first row, and empty if there is no row.
func (r Rows) Value() string {
	if len(r) == 0 {
		return ""
	}
	return r[0][0]
}

// Values is the first column of every row.
func (r Rows) Values() []string {
	values := make([]string, len(r))
	for i, row := range r {
		values[i] = row[0]
	}
	return values
}
