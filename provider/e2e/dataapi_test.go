package e2e_test

import (
	"path"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/dataapitest"
)

func TestDataAPIWakesCreatesAndMigrates(t *testing.T) {
	s := newStack(t)
	server := dbtest.Postgres(t)
	url := server.URL(server.NewName())
	// Nothing listens at the cluster's own endpoint.
	cloud := awstest.New(t)
	cloud.Host(t, "postgresql://app:unused@127.0.0.1:1/unused")
	api := dataapitest.New(t, url, dataapitest.Options{})
	cloud.Mount("rds-data", api)
	s.Env = cloud.Env()
	s.declare(object{
		"schemaText": users("name String"),
		"connection": object{"database": path.Base(url)},
		"aws":        object{"clusterArn": awstest.ClusterARN, "dataApi": true},
	})

	api.Sleep()
	s.okWhen("resuming", api.Wake, up...)
	created := s.app().Outputs
	assert.Equal(t, "applied", created.Status)
	assert.Equal(t, 2, created.AttemptCount)
	assert.Equal(t, []string{"User.id", "User.name"}, columns(t, url))
	assert.Equal(t, 1, api.Sent(created.Statements[0]))
	assert.Equal(t, awstest.ManagedSecretARN, api.Calls()[0].SecretARN)

	s.ok(append(refresh, "--expect-no-changes")...)
	assert.Zero(t, api.Open())
}
