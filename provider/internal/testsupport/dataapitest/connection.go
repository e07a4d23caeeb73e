package dataapitest

import (
	"context"
	"net/http"
)

// connection is one connection to the database behind the stand-in.
type connection interface {
	// run takes exactly one statement, and gives its rows as lists of fields.
	run(ctx context.Context, sql string) ([][]object, *Fault)
	close()
}

// connector logs in to a database, or to the URL's if the name is empty.
type connector func(ctx context.Context, database string) (connection, *Fault)

var unavailable = &Fault{Status: http.StatusGatewayTimeout, Code: "DatabaseUnavailableException"}
