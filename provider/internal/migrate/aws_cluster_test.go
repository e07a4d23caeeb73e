package migrate_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
)

func TestAWSBusyClusterUsesNoAttempts(t *testing.T) {
	for name, begin := range map[string]func(*awstest.Cluster){
		"modifying":                 func(c *awstest.Cluster) { c.Status = "modifying" },
		"creating":                  func(c *awstest.Cluster) { c.Status = "creating" },
		"creating with no endpoint": func(c *awstest.Cluster) { c.Status, c.Endpoint, c.Port = "creating", "", 0 },
		"creating with no secret":   func(c *awstest.Cluster) { c.Status, c.SecretARN = "creating", "" },
	} {
		t.Run(name, func(t *testing.T) {
			a := newAurora(t)
			a.cluster(begin)
			a.proxy.Sleep(dbtest.Refuse)
			a.settings.Retry.MaxAttempts = new(1)
			a.after(3*time.Minute, func() {
				a.Host(t, a.proxy.URL)
				a.proxy.Wake()
			})
			assert.Equal(t, 1, a.succeeds().Count)
			require.Len(t, a.seen.retries, 1)
			assert.Contains(t, a.seen.retries[0].Reason, "(the cluster is "+strings.Fields(name)[0]+")")
		})
	}
}

func TestAWSBudgetBoundsABusyCluster(t *testing.T) {
	a := newAurora(t)
	a.cluster(func(c *awstest.Cluster) { c.Status = "upgrading" })
	a.proxy.Sleep(dbtest.Refuse)
	assert.Equal(t, failure.Transient, a.fails("at the limit of retry.budget").LastErrorKind)
	assert.InDelta(t, 300, a.elapsed().Seconds(), 6)
}

func TestAWSBusyClusterThatAnswersIsMigrated(t *testing.T) {
	a := newAurora(t)
	a.cluster(func(c *awstest.Cluster) { c.Status = "backing-up" })
	a.succeeds()
	assert.Zero(t, a.elapsed())
}

func TestAWSStoppedClusterFailsAtOnce(t *testing.T) {
	const start = "aws rds start-db-cluster --db-cluster-identifier app --region " + awstest.Region
	a := newAurora(t)
	a.proxy.Sleep(dbtest.Refuse)
	a.after(0, func() { a.cluster(func(c *awstest.Cluster) { c.Status = "stopped" }) })
	assert.Equal(t, 2, a.fails(start).Count, "stopped during the first wait")

	a.clock.now = auroraEpoch
	assert.Equal(t, failure.Permanent, a.fails(start).LastErrorKind)
	assert.Zero(t, a.elapsed())
}

func TestAWSAvailableClusterThatNeverAnswers(t *testing.T) {
	a := newAurora(t)
	a.proxy.Sleep(dbtest.Refuse)
	record, err := a.apply()
	require.Error(t, err)
	assert.Regexp(t, `(?s)^transient: P1001 .*security groups.*subnets.*dataApi`, err.Error())
	assert.Equal(t, 6, record.Count)

	a.cluster(func(c *awstest.Cluster) { c.Members = nil })
	a.fails("has no instance")
}

func TestAWSClusterOfAnotherEngine(t *testing.T) {
	a := newAurora(t)
	a.cluster(func(c *awstest.Cluster) { c.Engine = "aurora-mysql" })
	a.fails("permanent: The cluster runs aurora-mysql")
	assert.Zero(t, a.proxy.Connections())
}

func TestAWSDeniedDescribe(t *testing.T) {
	t.Run("is one warning if the connection is known", func(t *testing.T) {
		a := newAurora(t)
		a.deny("DescribeDBClusters")
		a.settings.DatabaseURL = a.proxy.URL
		a.proxy.Sleep(dbtest.Refuse)
		a.after(5*time.Second, a.proxy.Wake)
		a.succeeds()
		require.Len(t, a.seen.warnings, 1)
		assert.Contains(t, a.seen.warnings[0], "rds:DescribeDBClusters")
	})
	t.Run("is an error otherwise", func(t *testing.T) {
		a := newAurora(t)
		a.deny("DescribeDBClusters")
		assert.Equal(t, 1, a.fails("Allow rds:DescribeDBClusters").Count)
	})
}

// The cluster names the database, so guessing without its description would push into another one.
func TestAWSDatabaseIsNotGuessedWithoutADescription(t *testing.T) {
	for name, hinder := range map[string]func(*awstest.State){
		"connection.database": func(s *awstest.State) { s.Denied["DescribeDBClusters"] = true },
		"Rate exceeded":       func(s *awstest.State) { s.Throttled["DescribeDBClusters"] = 100 },
	} {
		a := newAurora(t)
		a.Update(hinder)
		a.secret(map[string]any{"host": "127.0.0.1", "port": dbtest.Postgres(t).Port, "username": dbtest.User, "password": dbtest.Password})
		a.fails(name)
	}
}
