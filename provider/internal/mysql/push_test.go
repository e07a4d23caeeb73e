package mysql_test

import (
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

var servers = map[string]func(testing.TB) pushtest.Database{"MySQL": pushtest.MySQL, "MariaDB": pushtest.MariaDB}

func onEachServer(t *testing.T, test func(*testing.T, func(testing.TB) pushtest.Database)) {
	for name, newDatabase := range servers {
		t.Run(name, func(t *testing.T) { test(t, newDatabase) })
	}
}

func TestCases(t *testing.T) {
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) pushtest.Database) {
		pushtest.RunCases(t, "mysql", newDatabase)
	})
}

func TestSharedCases(t *testing.T) {
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) pushtest.Database) {
		pushtest.RunCases(t, "shared", newDatabase)
	})
}

func TestProperty(t *testing.T) {
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) pushtest.Database) {
		pushtest.RunProperty(t, 4, 15, newDatabase)
	})
}
