package migrate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
)

func TestAWSPreviewEstimatesWhatTheUpdateMayCure(t *testing.T) {
	for want, lack := range map[string]func(*awstest.State){
		"ResourceNotFoundException": func(s *awstest.State) { delete(s.Secrets, awstest.ManagedSecretARN) },
		"Can't read the secret":     func(s *awstest.State) { s.Denied["GetSecretValue"] = true },
		"Can't describe":            func(s *awstest.State) { s.Denied["DescribeDBClusters"] = true },
		"P1000":                     func(s *awstest.State) { s.Cluster.SecretARN = "" },
	} {
		a := newAurora(t)
		a.Update(lack)
		outcome, err := migration(t, a.settings, migrate.Options{Clock: a.clock}).Preview(t.Context(), nil)
		require.NoError(t, err, want)
		assert.Contains(t, outcome.Estimated, want)
		assert.Equal(t, failure.Permanent, a.fails(want).LastErrorKind, want)
	}
}

func TestAWSNewClustersSecretIsWaitedFor(t *testing.T) {
	a := newAurora(t)
	a.Update(func(s *awstest.State) {
		s.Cluster.Status = "creating"
		delete(s.Secrets, awstest.ManagedSecretARN)
	})
	a.after(time.Minute, func() { a.Host(t, a.proxy.URL) })
	assert.Equal(t, 1, a.succeeds().Count)
}

func TestAWSThrottledDescriptionIsWaitedForIfItHasTheSecret(t *testing.T) {
	a := newAurora(t)
	a.settings.DatabaseURL, a.settings.AWS.DataAPI = a.url, true
	a.Update(func(s *awstest.State) { s.Throttled["DescribeDBClusters"] = 100 })
	assert.Equal(t, failure.Transient, a.fails("Can't describe").LastErrorKind)
}
