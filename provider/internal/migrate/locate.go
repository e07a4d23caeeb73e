package migrate

import (
	"cmp"
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

// cloud is what a migration has learnt from AWS. Only the goroutine of the run uses it.
type cloud struct {
	account *aws.Account
	// cluster is the latest description. undescribed is why there will be none.
	cluster     aws.Cluster
	undescribed error
	warned      bool
	// secret is the ARN of the one in use.
	secret string
	// snapshot is the name under which one is asked for. The record gets it once RDS has confirmed it.
	snapshot string
}

// locate finds the database for one attempt. The secret is read each time, as it may be rotating.
func (m *Migration) locate(ctx context.Context, attempt *retry.Attempt) (*target, error) {
	if m.settings.AWS == (AWS{}) {
		return m.target.Load(), nil
	}
	if err := m.open(ctx); err != nil {
		return nil, err
	}
	// The description of a cluster that was still being made may have lacked its secret.
	if m.cloud.cluster.Host == "" || m.cloud.cluster.Status == "creating" {
		if err := m.describe(ctx, attempt); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(m.cloud.cluster.Down(), m.checkEngine(m.cloud.cluster.Engine)); err != nil {
		return nil, err
	}
	ctx, cancel := attempt.Bounded(ctx)
	defer cancel()
	params, err := m.gather(ctx)
	if err != nil {
		return nil, err
	}
	m.warnUndescribed()
	found, err := m.newTarget(params)
	if err == nil {
		m.target.Store(found)
	}
	return found, err
}

func (m *Migration) open(ctx context.Context) (err error) {
	if m.cloud.account == nil {
		m.cloud.account, err = aws.Open(ctx, m.settings.AWS.identity())
	}
	return err
}

// describe reads the cluster's description, if there is one to be had.
func (m *Migration) describe(ctx context.Context, attempt *retry.Attempt) error {
	if m.settings.AWS.ClusterARN == "" || m.cloud.undescribed != nil {
		return nil
	}
	ctx, cancel := attempt.Bounded(ctx)
	defer cancel()
	cluster, err := m.cloud.account.Describe(ctx, m.settings.AWS.ClusterARN)
	switch {
	case err == nil:
		m.cloud.cluster = cluster
	case failure.From(err).Kind == failure.Transient:
		// An outage of the RDS API need not hold up a connection that is known without it.
		if !m.knownWithoutCluster() {
			return err
		}
	// The Data API checks the cluster's ARN by itself.
	case m.settings.AWS.DataAPI && m.knownWithoutCluster(), failure.HasCode(err, failure.CodeDenied):
		m.cloud.undescribed = err
	default:
		return err
	}
	return nil
}

// knownWithoutCluster reports whether the settings, with the secret that they name, are enough to connect.
func (m *Migration) knownWithoutCluster() bool {
	options, given := m.settings.AWS, m.given
	if options.DataAPI {
		return options.SecretARN != "" && given.Database != ""
	}
	login := options.SecretARN != "" || given.Username != "" && (given.Password != "" || options.IAMAuth)
	return login && given.Host != "" && given.Database != ""
}

// gather merges all that is known of the connection. The cluster's host wins over the secret's,
// which after a restore still names the old cluster.
func (m *Migration) gather(ctx context.Context) (connection.Params, error) {
	options, cluster := m.settings.AWS, m.cloud.cluster
	m.cloud.secret = options.SecretARN
	if m.cloud.secret == "" && !options.IAMAuth && (options.DataAPI || m.given.Password == "") {
		m.cloud.secret = cluster.SecretARN
	}
	var secret connection.Fields
	// The Data API reads the secret by itself.
	if m.cloud.secret != "" && (!options.DataAPI || m.given.Database == "") {
		var err error
		if secret, err = m.cloud.account.Secret(ctx, m.cloud.secret); err != nil {
			return connection.Params{}, m.explainSecret(*failure.From(err))
		}
		m.report.learn(secret.Password)
	}
	defaults := connection.Fields{Database: cluster.Database, Username: cluster.Username}
	// A cluster that could not be described may name another database, so none is assumed for it.
	if cluster.ARN != "" || options.ClusterARN == "" && secret.Host != "" {
		defaults.Database = cmp.Or(defaults.Database, connection.Defaults(string(m.provider)).Database)
	}
	params, problems := m.resolve(connection.Fields{Host: cluster.Host, Port: cluster.Port}, secret, defaults)
	var lacks []*input.Input
	for _, problem := range problems {
		if !options.DataAPI || problem.Input == input.Database {
			lacks = append(lacks, problem.Input)
		}
	}
	if m.cloud.secret == "" && options.DataAPI {
		lacks = append(lacks, input.SecretARN)
	}
	if len(lacks) > 0 {
		return params, m.incomplete(lacks)
	}
	return params, nil
}
