package migrate

import (
	"context"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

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
		failed.Hint = advice.New("The cluster is available, so what is missing may be a network path. Check that its security groups admit this "+
			"machine, and that its subnets can be reached from here. With %s, no path is needed.", input.DataAPI)
		if m.cloud.cluster.Instances == 0 {
			failed.Hint = advice.New("%s\nThe cluster has no instance: make the migration depend on its writer.", failed.Hint)
		}
	}
	return m.cloud.cluster.Explain(failed)
}

func (m *Migration) incomplete(lacks []*input.Input) error {
	var names []advice.Text
	for _, in := range lacks {
		names = append(names, advice.New("%s", in))
	}
	hint := advice.New("Give %s.", advice.Join(", ", names...))
	if m.cloud.undescribed != nil {
		denied := *failure.From(m.cloud.undescribed)
		return denied.WithHint("%s Or else: %s", denied.Hint, hint)
	}
	unknown := failure.New(failure.Permanent, "", "AWS does not say all that it takes to connect").WithHint("%s", hint)
	// The update being previewed may have RDS manage the password.
	unknown.Premature = slices.Equal(lacks, []*input.Input{input.SecretARN})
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
		rejected.Premature = true
		return rejected.WithHint("RDS does not manage this cluster's password. Give %s, %s or %s.",
			input.SecretARN, input.IAMAuth, input.Password)
	}
	return &rejected
}

// explainSecret waits for the secret of a cluster that is being made, which is named before it has a value.
func (m *Migration) explainSecret(unread failure.Error) error {
	if m.cloud.cluster.Status == "creating" && unread.Premature && unread.Code != failure.CodeDenied {
		unread.Kind = failure.Transient
	}
	return &unread
}

func (m *Migration) warnUndescribed() {
	if m.cloud.undescribed != nil && !m.cloud.warned {
		m.cloud.warned = true
		m.report.Warn(advice.New("%s\nWithout rds:DescribeDBClusters, a cluster that is stopped or still being made looks like one that sleeps.",
			failure.From(m.cloud.undescribed).Message))
	}
}
