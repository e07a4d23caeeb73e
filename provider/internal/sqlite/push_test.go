package sqlite_test

import (
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

func TestSharedCases(t *testing.T) { pushtest.RunCases(t, "shared", pushtest.SQLite) }

func TestProperty(t *testing.T) { pushtest.RunProperty(t, 8, 20, pushtest.SQLite) }
