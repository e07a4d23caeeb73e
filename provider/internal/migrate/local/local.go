// Package local gives a migration SQLite. It stands apart so that the Lambda does not link the driver.
package local

import (
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/backend"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlite/file"
)

// OpenFile is for migrate.Options.
func OpenFile(path string) backend.Transport { return file.New(path) }
