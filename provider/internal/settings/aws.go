package settings

import (
	"regexp"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

var (
	clusterARN = regexp.MustCompile(`^arn:[a-z-]+:rds:[a-z0-9-]+:\d*:cluster:[A-Za-z0-9-]+$`)
	secretARN  = regexp.MustCompile(`^(arn:[a-z-]+:secretsmanager:[a-z0-9-]+:\d*:secret:)?[\w/+=.@!-]+$`)
	roleARN    = regexp.MustCompile(`^arn:[a-z-]+:iam::\d*:role/\S+$`)
)

// locates reports whether AWS may supply what the connection's settings lack.
func (a AWS) locates() bool { return a.ClusterARN != "" || a.SecretARN != "" || a.RunnerFunction != "" }

// problems quotes no value, since a secret's text is easily given in place of its ARN.
func (a AWS) problems(params connection.Params, unknown []string) Problems {
	var problems Problems
	check := func(in *input.Input, wrong bool, format string, args ...any) {
		if wrong {
			problems.add(in, format, args...)
		}
	}
	check(input.ClusterARN, a.ClusterARN != "" && !clusterARN.MatchString(a.ClusterARN),
		"must be a cluster's ARN: arn:aws:rds:REGION:ACCOUNT:cluster:NAME")
	check(input.SecretARN, a.SecretARN != "" && !secretARN.MatchString(a.SecretARN),
		"must be the ARN or the name of a secret in Secrets Manager")
	check(input.AssumeRoleARN, a.AssumeRoleARN != "" && !roleARN.MatchString(a.AssumeRoleARN),
		"must be a role's ARN: arn:aws:iam::ACCOUNT:role/NAME")
	noCluster := a.ClusterARN == "" && !slices.Contains(unknown, input.ClusterARN.Path())
	check(input.DataAPI, a.DataAPI && noCluster, "needs %s", input.ClusterARN)
	check(input.SnapshotBeforeDataLoss, a.SnapshotBeforeDataLoss && noCluster, "needs %s", input.ClusterARN)
	check(input.IAMAuth, a.IAMAuth && a.DataAPI, "cannot go with %s, which logs in with a secret", input.DataAPI)
	check(input.IAMAuth, a.IAMAuth && params.SSLMode == connection.Disable, "needs TLS, which the connection turns off")
	return problems
}
