package mysql_test

import (
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }
