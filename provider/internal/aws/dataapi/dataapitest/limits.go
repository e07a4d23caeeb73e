package dataapitest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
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
		return badRequest("ValidationException", "Value at 'sql' failed to satisfy constraint: Member must have length less than or equal to 65536")
	}
	if found := parameter.FindStringSubmatch(sql); found != nil {
		return badRequest("BadRequestException", "Cannot find parameter: "+found[1])
	}
	return nil
}

func encode(result *pgconn.Result) (object, *Fault) {
	records, size := []json.RawMessage{}, 0
	for _, values := range result.Rows {
		fields := make([]object, len(values))
		for i, value := range values {
			if fields[i] = field(result.FieldDescriptions[i].DataTypeOID, value); fields[i] == nil {
				return nil, badRequest("UnsupportedResultException", "The result contains an unsupported data type")
			}
		}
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

// field takes fewer types than AWS does, and returns nil for the others.
func field(kind uint32, value []byte) object {
	var encoded object
	switch kind {
	case pgtype.TextOID, pgtype.VarcharOID, pgtype.NameOID, pgtype.JSONOID, pgtype.JSONBOID:
		encoded = object{"stringValue": string(value)}
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
		number, _ := strconv.ParseInt(string(value), 10, 64)
		encoded = object{"longValue": number}
	case pgtype.BoolOID:
		encoded = object{"booleanValue": string(value) == "t"}
	default:
		return nil
	}
	if value == nil {
		return object{"isNull": true}
	}
	return encoded
}

func (s *Server) databaseFault(err error) *Fault {
	sent, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return &Fault{Status: http.StatusGatewayTimeout, Code: "DatabaseUnavailableException"}
	}
	message := sent.Severity + ": " + sent.Message
	if sent.Detail != "" {
		message += "\n  Detail: " + sent.Detail
	}
	if sent.Position != 0 {
		message += fmt.Sprint("; Position: ", sent.Position)
	}
	code := "DatabaseErrorException"
	if s.options.Legacy {
		code = "BadRequestException"
	}
	return badRequest(code, message+"; SQLState: "+sent.Code)
}
