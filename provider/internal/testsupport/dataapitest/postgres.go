package dataapitest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

type postgresConnection struct {
	conn   *pgconn.PgConn
	legacy bool
}

func postgresConnector(url string, legacy bool) (connector, error) {
	login, err := pgconn.ParseConfig(url)
	return func(ctx context.Context, database string) (connection, *Fault) {
		c, config := &postgresConnection{legacy: legacy}, login.Copy()
		config.Database = cmp.Or(database, login.Database)
		conn, err := pgconn.ConnectConfig(ctx, config)
		if err != nil {
			return nil, c.fault(err)
		}
		c.conn = conn
		return c, nil
	}, err
}

func (c *postgresConnection) close() { _ = c.conn.Close(context.Background()) }

func (c *postgresConnection) run(ctx context.Context, sql string) ([][]object, *Fault) {
	// The extended protocol takes only one statement.
	result := c.conn.ExecParams(ctx, sql, nil, nil, nil, nil).Read()
	if result.Err != nil {
		return nil, c.fault(result.Err)
	}
	var records [][]object
	for _, values := range result.Rows {
		fields := make([]object, len(values))
		for i, value := range values {
			if fields[i] = field(result.FieldDescriptions[i].DataTypeOID, value); fields[i] == nil {
				return nil, badRequest("UnsupportedResultException", "The result contains an unsupported data type")
			}
		}
		records = append(records, fields)
	}
	return records, nil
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

func (c *postgresConnection) fault(err error) *Fault {
	sent, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return unavailable
	}
	message := sent.Severity + ": " + sent.Message
	if sent.Detail != "" {
		message += "\n  Detail: " + sent.Detail
	}
	if sent.Position != 0 {
		message += fmt.Sprint("; Position: ", sent.Position)
	}
	code := "DatabaseErrorException"
	if c.legacy {
		code = "BadRequestException"
	}
	return badRequest(code, message+"; SQLState: "+sent.Code)
}
