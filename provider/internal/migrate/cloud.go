package migrate

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

// AWS says what to ask of AWS. While it is zero, nothing of AWS is loaded or called.
type AWS struct {
	ClusterARN             string `json:"clusterArn,omitempty"`
	SecretARN              string `json:"secretArn,omitempty"`
	IAMAuth                bool   `json:"iamAuth,omitempty"`
	DataAPI                bool   `json:"dataApi,omitempty"`
	RunnerFunction         string `json:"runnerFunction,omitempty"`
	SnapshotBeforeDataLoss bool   `json:"snapshotBeforeDataLoss,omitempty"`
	Region                 string `json:"region,omitempty"`
	Profile                string `json:"profile,omitempty"`
	AssumeRoleARN          string `json:"assumeRoleArn,omitempty"`
}

const (
	// passwordGrace is how long a server may take to accept a password that has just changed.
	passwordGrace = 30 * time.Second
	// grantGrace is how long a new IAM grant may take to reach the database.
	grantGrace = time.Minute
)

var (
	clusterARN = regexp.MustCompile(`^arn:[a-z-]+:rds:[a-z0-9-]+:\d*:cluster:[A-Za-z0-9-]+$`)
	secretARN  = regexp.MustCompile(`^(arn:[a-z-]+:secretsmanager:[a-z0-9-]+:\d*:secret:)?[\w/+=.@!-]+$`)
	roleARN    = regexp.MustCompile(`^arn:[a-z-]+:iam::\d*:role/\S+$`)
)

// locates reports whether AWS may supply what the connection's settings lack.
func (a AWS) locates() bool { return a.ClusterARN != "" || a.SecretARN != "" || a.RunnerFunction != "" }

func (a AWS) identity() aws.Identity {
	return aws.Identity{
		Region: a.Region, Home: cmp.Or(aws.Region(a.RunnerFunction), aws.Region(a.ClusterARN), aws.Region(a.SecretARN)),
		Profile: a.Profile, AssumeRoleARN: a.AssumeRoleARN,
	}
}

// problems quotes no value, since a secret's text is easily given in place of its ARN.
func (a AWS) problems(params connection.Params, unknown []string) Problems {
	var problems Problems
	check := func(in *input.Input, wrong bool, format string, args ...any) {
		if wrong {
			problems = append(problems, Problem{in, advice.New(format, args...)})
		}
	}
	check(input.ClusterARN, a.ClusterARN != "" && !clusterARN.MatchString(a.ClusterARN),
		"must be a cluster's ARN: arn:aws:rds:REGION:ACCOUNT:cluster:NAME")
	check(input.SecretARN, a.SecretARN != "" && !secretARN.MatchString(a.SecretARN),
		"must be the ARN or the name of a secret in Secrets Manager")
	check(input.AssumeRoleARN, a.AssumeRoleARN != "" && !roleARN.MatchString(a.AssumeRoleARN),
		"must be a role's ARN: arn:aws:iam::ACCOUNT:role/NAME")
	noCluster := a.ClusterARN == "" && !slices.Contains(unknown, "aws.clusterArn")
	check(input.DataAPI, a.DataAPI && noCluster, "needs %s", input.ClusterARN)
	check(input.SnapshotBeforeDataLoss, a.SnapshotBeforeDataLoss && noCluster, "needs %s", input.ClusterARN)
	check(input.IAMAuth, a.IAMAuth && a.DataAPI, "cannot go with %s, which logs in with a secret", input.DataAPI)
	check(input.IAMAuth, a.IAMAuth && params.SSLMode == connection.Disable, "needs TLS, which the connection turns off")
	return problems
}
