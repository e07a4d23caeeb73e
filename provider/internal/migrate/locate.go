package migrate

import (
	"cmp"
	"context"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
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
	// The Data API checks the cluster's ARN by itself.
	direct := m.settings.AWS.DataAPI && m.settings.AWS.SecretARN != "" && m.given.Database != ""
	switch {
	case err == nil:
		m.cloud.cluster = cluster
	case failure.From(err).Kind == failure.Transient:
		// An outage of the RDS API need not hold up a connection that is known without it.
		if !direct && (m.given.Host == "" || m.given.Database == "" || m.given.Password == "" && m.settings.AWS.SecretARN == "") {
			return err
		}
	case direct, failure.HasCode(err, failure.CodeDenied):
		m.cloud.undescribed = err
	default:
		return err
	}
	return nil
}

func (m *Migration) warnUndescribed() {
	if m.cloud.undescribed != nil && !m.cloud.warned {
		m.cloud.warned = true
		m.report.Warn(failure.From(m.cloud.undescribed).Message +
			"\nWithout rds:DescribeDBClusters, a cluster that is stopped or still being made looks like one that sleeps.")
	}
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
			return connection.Params{}, err
		}
		m.report.learn(secret.Password)
	}
	defaults := connection.Fields{Database: cluster.Database, Username: cluster.Username}
	// A cluster that could not be described may name another database, so none is assumed for it.
	if cluster.ARN != "" || options.ClusterARN == "" && secret.Host != "" {
		defaults.Database = cmp.Or(defaults.Database, "postgres")
	}
	params, problems := m.settings.resolve(connection.Fields{Host: cluster.Host, Port: cluster.Port}, secret, defaults)
	var lacks []string
	for _, problem := range problems {
		if !options.DataAPI || problem.Property == "connection.database" {
			lacks = append(lacks, problem.Property)
		}
	}
	if m.cloud.secret == "" && options.DataAPI {
		lacks = append(lacks, "aws.secretArn")
	}
	if len(lacks) > 0 {
		return params, m.incomplete(lacks)
	}
	return params, nil
}

func (m *Migration) incomplete(lacks []string) error {
	hint := "Give " + strings.Join(lacks, ", ") + "."
	if m.cloud.undescribed != nil {
		denied := *failure.From(m.cloud.undescribed)
		return denied.WithHint("%s Or else: %s", denied.Hint, hint)
	}
	unknown := failure.New(failure.Permanent, "", "AWS does not say all that it takes to connect").WithHint("%s", hint)
	// A new cluster gets its endpoint and its secret while it is being made.
	if m.cloud.cluster.Status == "creating" {
		unknown.Kind = failure.Transient
	}
	return unknown
}

// explainLogin replaces the advice to check the password where none was given.
func (m *Migration) explainLogin(rejected failure.Error) error {
	switch {
	case m.settings.AWS.IAMAuth:
		rejected.Premature = true
		return rejected.WithHint("Check that the cluster has IAM authentication on, that the user has the role rds_iam, and that the caller is allowed rds-db:connect.")
	case m.cloud.cluster.ARN != "" && m.cloud.secret == "" && m.given.Password == "":
		return rejected.WithHint("RDS does not manage this cluster's password. Give aws.secretArn, aws.iamAuth or connection.password.")
	}
	return &rejected
}

// explain adds what AWS knows to a failure. The cluster's status decides a transient one.
func (m *Migration) explain(ctx context.Context, attempt *retry.Attempt, err error) error {
	if failure.HasCode(err, failure.CodeCredentials) {
		return m.explainLogin(*failure.From(err))
	}
	if err == nil || ctx.Err() != nil || m.cloud.cluster.ARN == "" || failure.From(err).Kind != failure.Transient {
		return err
	}
	// If RDS does not answer now, the last description will do.
	_ = m.describe(ctx, attempt)
	m.warnUndescribed()
	failed := *failure.From(err)
	if failed.Code == failure.CodeUnreachable && !m.settings.AWS.DataAPI && !m.admitted.Load() {
		failed.Hint = "The cluster is available, so what is missing may be a network path. Check that its security groups admit this " +
			"machine, and that its subnets can be reached from here. With aws.dataApi, no path is needed."
		if m.cloud.cluster.Instances == 0 {
			failed.Hint += "\nThe cluster has no instance: make the migration depend on its writer."
		}
	}
	return m.cloud.cluster.Explain(failed)
}
