package dbtest

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

func isMySQL(address string) bool { return strings.HasPrefix(address, "mysql:") }

// MySQLConfig is the driver's configuration for a mysql:// URL.
func MySQLConfig(address string) (*mysql.Config, error) {
	parts, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	config := mysql.NewConfig()
	config.Net, config.Addr, config.DBName = "tcp", parts.Host, strings.TrimPrefix(parts.Path, "/")
	config.User, config.Logger = parts.User.Username(), &mysql.NopLogger{}
	config.Passwd, _ = parts.User.Password()
	return config, nil
}

func runMySQL(ctx context.Context, address, script string) ([][]string, error) {
	config, err := MySQLConfig(address)
	if err != nil {
		return nil, err
	}
	if _, shared := sharedAddresses.Load(config.Addr); shared && strings.Contains(strings.ToUpper(script), "SET GLOBAL") {
		return nil, errors.New("SET GLOBAL would reach the other tests on this shared server: use a private one")
	}
	config.MultiStatements = true
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	results, err := db.QueryContext(ctx, script)
	if err != nil {
		return nil, err
	}
	return session.ReadRows(results)
}

// MySQLRefusal is the packet that a server sends in place of its greeting. The message must be short.
func MySQLRefusal(number uint16, message string) []byte {
	return append([]byte{byte(3 + len(message)), 0, 0, 0, 0xff, byte(number), byte(number >> 8)}, message...)
}
