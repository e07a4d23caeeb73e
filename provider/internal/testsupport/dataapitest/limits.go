package dataapitest

import (
	"encoding/json"
	"regexp"
	"unicode/utf8"
)

const (
	maxSQL    = 65536
	maxRow    = 64 << 10
	maxResult = 1 << 20
)

type object = map[string]any

// parameter takes the strictest reading, in which no quotes hide one.
var parameter = regexp.MustCompile(`(?:^|[^:]):(\w+)`)

func checkSQL(sql string) *Fault {
	if utf8.RuneCountInString(sql) > maxSQL {
		return badRequest("ValidationException",
			"Value at 'sql' failed to satisfy constraint: Member must have length less than or equal to 65536")
	}
	if found := parameter.FindStringSubmatch(sql); found != nil {
		return badRequest("BadRequestException", "Cannot find parameter: "+found[1])
	}
	return nil
}

func encode(rows [][]object) (object, *Fault) {
	records, size := []json.RawMessage{}, 0
	for _, fields := range rows {
		record, _ := json.Marshal(fields)
		if len(record) > maxRow {
			return nil, badRequest("UnsupportedResultException", "Packet for query is too large")
		}
		if size += len(record); size > maxResult {
			return nil, badRequest("UnsupportedResultException", "The result exceeds the size limit 1 MB")
		}
		records = append(records, record)
	}
	return object{"records": records, "numberOfRecordsUpdated": 0}, nil
}
