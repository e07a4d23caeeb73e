package file

import (
	"fmt"
	"reflect"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// configure sets a switch with sqlite3_db_config, which, unlike PRAGMA foreign_keys, works in a
// transaction. So a script can turn foreign keys off and on, and still commit as one with its history row.
// The driver has no method for this, and does not export its handle.
func (c *connection) configure(option int32, on bool) error {
	return c.conn.Raw(func(driverConn any) error {
		handle := uintptr(reflect.ValueOf(driverConn).Elem().FieldByName("db").Uint())
		tls := libc.NewTLS()
		defer tls.Close()
		arguments := libc.NewVaList(libc.Bool32(on), uintptr(0))
		defer libc.Xfree(tls, arguments)
		if code := lib.Xsqlite3_db_config(tls, handle, option, arguments); code != lib.SQLITE_OK {
			return fmt.Errorf("SQLite refused setting %d with code %d", option, code)
		}
		return nil
	})
}
