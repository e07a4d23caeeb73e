package cli

import (
	"cmp"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
)

// commonFlags are those of every command.
type commonFlags struct {
	CreateDatabase bool     `default:"true" negatable:"" help:"Create the database if it is missing (the default)."`
	Engine         string   `placeholder:"builtin" help:"builtin, or prisma to run the project's own Prisma CLI."`
	PrismaCommand  []string `placeholder:"WORD" sep:"none" help:"The Prisma CLI. Repeat it for each further word. Default: the nearest node_modules/.bin/prisma."`
	JSON           bool     `help:"Print one JSON object, and progress as JSON lines."`

	URL            string `group:"Connection" help:"The database's URL. Default: $DATABASE_URL, if no flag of this group is given."`
	Host           string `group:"Connection" placeholder:"HOST" help:"This and the following flags override the URL's parts."`
	Port           int    `group:"Connection" placeholder:"PORT" help:"The server's port."`
	Database       string `group:"Connection" placeholder:"NAME" help:"The database's name."`
	Username       string `group:"Connection" placeholder:"NAME" help:"The user to log in as."`
	Password       string `group:"Connection" placeholder:"TEXT" help:"Prefer $DBMIGRATE_PASSWORD: other users can see arguments."`
	SSLMode        string `group:"Connection" placeholder:"prefer" help:"disable, prefer, require, verify-ca or verify-full."`
	CACert         string `group:"Connection" placeholder:"PEM" help:"The server's CA, as a path or as text."`
	ClusterARN     string `group:"Connection" placeholder:"ARN" help:"An Aurora cluster. It supplies the endpoint, its managed secret and its status."`
	SecretARN      string `group:"Connection" placeholder:"ARN" help:"A secret that holds the user name and the password."`
	RunnerFunction string `group:"Connection" placeholder:"NAME" help:"A dbmigrate-lambda function that reaches the database, and does the work."`

	IAMAuth                bool   `group:"AWS" help:"Log in with an IAM token, over TLS."`
	DataAPI                bool   `group:"AWS" help:"Go through the RDS Data API, which needs no network path to the cluster."`
	SnapshotBeforeDataLoss bool   `group:"AWS" help:"Take a snapshot of the cluster before an approved loss."`
	Region                 string `group:"AWS" placeholder:"NAME" help:"Default: the region in the ARN."`
	Profile                string `group:"AWS" placeholder:"NAME" help:"A profile in the shared AWS configuration."`
	AssumeRoleARN          string `group:"AWS" placeholder:"ARN" help:"A role to assume for every call."`

	LockTimeout    string `group:"Retries" placeholder:"250ms" help:"The longest that a statement may queue in front of the application. 0s is no limit."`
	MaxAttempts    *int   `group:"Retries" placeholder:"6" help:"The most attempts."`
	InitialDelay   string `group:"Retries" placeholder:"3s" help:"The first wait. Each next one is twice as long."`
	MaxDelay       string `group:"Retries" placeholder:"60s" help:"The longest wait."`
	Budget         string `group:"Retries" placeholder:"5m" help:"No attempt or wait starts after this time."`
	ConnectTimeout string `group:"Retries" placeholder:"30s" help:"The time to connect."`
	AttemptTimeout string `group:"Retries" placeholder:"30m" help:"The time for a whole attempt."`
}

func (f commonFlags) shared() commonFlags { return f }

// given counts even an empty flag, so that --url "$UNSET" fails and does not reach another database.
func given(parsed *kong.Context, matches func(*kong.Flag) bool) bool {
	return slices.ContainsFunc(parsed.Path, func(step *kong.Path) bool { return step.Flag != nil && matches(step.Flag) })
}

func (f commonFlags) settings(parsed *kong.Context) migrate.Settings {
	if !given(parsed, func(flag *kong.Flag) bool { return flag.Group != nil && flag.Group.Key == "Connection" }) {
		f.URL = os.Getenv("DATABASE_URL")
	}
	f.Password = cmp.Or(f.Password, os.Getenv("DBMIGRATE_PASSWORD"))
	return migrate.Settings{
		DatabaseURL: f.URL, Engine: f.Engine, PrismaCommand: f.PrismaCommand,
		Connection: migrate.Connection{
			Host: f.Host, Port: f.Port, Database: f.Database, Username: f.Username, Password: f.Password,
			SSLMode: f.SSLMode, CACert: f.CACert,
		},
		AWS: migrate.AWS{
			ClusterARN: f.ClusterARN, SecretARN: f.SecretARN, RunnerFunction: f.RunnerFunction, IAMAuth: f.IAMAuth, DataAPI: f.DataAPI,
			SnapshotBeforeDataLoss: f.SnapshotBeforeDataLoss, Region: f.Region, Profile: f.Profile, AssumeRoleARN: f.AssumeRoleARN,
		},
		LockTimeout:    f.LockTimeout,
		CreateDatabase: &f.CreateDatabase,
		Retry: migrate.Retry{
			MaxAttempts: f.MaxAttempts, InitialDelay: f.InitialDelay, MaxDelay: f.MaxDelay,
			Budget: f.Budget, ConnectTimeout: f.ConnectTimeout, AttemptTimeout: f.AttemptTimeout,
		},
	}
}
