package session

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
)

// Scan reads each row into a struct, whose fields are in the order of the query's columns. A field is a string,
// a whole number, a bool ("true" or "1"), or anything else from JSON. NULL leaves it at its zero value.
func Scan[T any](rows Rows) ([]T, error) {
	records := make([]T, len(rows))
	for i, row := range rows {
		record := reflect.ValueOf(&records[i]).Elem()
		if record.NumField() != len(row) {
			return nil, fmt.Errorf("reading %s: the server sent %d columns", record.Type(), len(row))
		}
		for n, text := range row {
			if err := scanField(record.Field(n), text); err != nil {
				return nil, fmt.Errorf("reading %s.%s: %w", record.Type(), record.Type().Field(n).Name, err)
			}
		}
	}
	return records, nil
}

func scanField(field reflect.Value, text string) error {
	switch {
	case text == "":
	case field.Kind() == reflect.String:
		field.SetString(text)
	case field.Kind() == reflect.Bool:
		field.SetBool(text == "true" || text == "1")
	case field.CanInt():
		n, err := strconv.ParseInt(text, 10, 64)
		field.SetInt(n)
		return err
	default:
		return json.Unmarshal([]byte(text), field.Addr().Interface())
	}
	return nil
}
