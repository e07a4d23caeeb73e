package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
)

type commands struct {
	Plan    flags            `cmd:"" help:"Print the SQL that a push would run. Changes nothing."`
	Push    flags            `cmd:"" help:"Bring the database to the schema."`
	Version kong.VersionFlag `help:"Print the version."`
}

type flags struct {
	Schema            string            `placeholder:"PATH" help:"A .prisma file or a folder of them. Default: prisma/schema.prisma, schema.prisma or prisma/schema."`
	SchemaText        string            `placeholder:"TEXT" help:"The schema itself."`
	AcceptDataLoss    bool              `help:"Allow changes that discard stored values."`
	AcceptDataLossFor []string          `placeholder:"NAME" help:"Allow only these losses, such as User.nickname. Repeatable."`
	KeepRemoved       bool              `help:"Leave the tables, columns and enum values that the schema no longer names."`
	Renames           map[string]string `placeholder:"OLD=NEW" help:"Rename instead of dropping and adding. Repeatable."`
	IgnoreTables      []string          `placeholder:"PATTERN" help:"Tables that something else owns. Repeatable."`
	CreateDatabase    bool              `default:"true" negatable:"" help:"Create the database if it is missing (the default)."`
	JSON              bool              `help:"Print one JSON object, and progress as JSON lines."`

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

	MaxAttempts    *int   `group:"Retries" placeholder:"6" help:"The most attempts."`
	InitialDelay   string `group:"Retries" placeholder:"3s" help:"The first wait. Each next one is twice as long."`
	MaxDelay       string `group:"Retries" placeholder:"60s" help:"The longest wait."`
	Budget         string `group:"Retries" placeholder:"5m" help:"No attempt or wait starts after this time."`
	ConnectTimeout string `group:"Retries" placeholder:"30s" help:"The time to connect."`
	AttemptTimeout string `group:"Retries" placeholder:"30m" help:"The time for a whole attempt."`
}

// usualPlaces are where Prisma looks for a schema.
var usualPlaces = []string{"prisma/schema.prisma", "schema.prisma", "prisma/schema"}

func (f flags) settings(parsed *kong.Context) (migrate.Settings, error) {
	// Even an empty flag counts, so that --url "$UNSET" fails and does not reach another database.
	if !slices.ContainsFunc(parsed.Path, func(step *kong.Path) bool {
		return step.Flag != nil && step.Flag.Group != nil && step.Flag.Group.Key == "Connection"
	}) {
		f.URL = os.Getenv("DATABASE_URL")
	}
	if f.Password == "" {
		f.Password = os.Getenv("DBMIGRATE_PASSWORD")
	}
	if !slices.ContainsFunc(parsed.Path, func(step *kong.Path) bool {
		return step.Flag != nil && strings.HasPrefix(step.Flag.Name, "schema")
	}) {
		found := slices.IndexFunc(usualPlaces, func(path string) bool {
			_, err := os.Stat(path)
			return err == nil
		})
		if found < 0 {
			return migrate.Settings{}, failure.New(failure.Permanent, "", "no schema is at %s", strings.Join(usualPlaces, ", ")).
				WithHint("Name it with --schema.")
		}
		f.Schema = usualPlaces[found]
	}
	settings := migrate.Settings{
		SchemaPath: f.Schema, SchemaText: f.SchemaText, DatabaseURL: f.URL,
		Connection: migrate.Connection{
			Host: f.Host, Port: f.Port, Database: f.Database, Username: f.Username, Password: f.Password,
			SSLMode: f.SSLMode, CACert: f.CACert,
		},
		AWS: migrate.AWS{
			ClusterARN: f.ClusterARN, SecretARN: f.SecretARN, RunnerFunction: f.RunnerFunction, IAMAuth: f.IAMAuth, DataAPI: f.DataAPI,
			SnapshotBeforeDataLoss: f.SnapshotBeforeDataLoss, Region: f.Region, Profile: f.Profile, AssumeRoleARN: f.AssumeRoleARN,
		},
		AcceptDataLoss: f.AcceptDataLoss, AcceptDataLossFor: f.AcceptDataLossFor,
		KeepRemoved: f.KeepRemoved, Renames: f.Renames, IgnoreTables: f.IgnoreTables,
		CreateDatabase: &f.CreateDatabase,
		Retry: migrate.Retry{
			MaxAttempts: f.MaxAttempts, InitialDelay: f.InitialDelay, MaxDelay: f.MaxDelay,
			Budget: f.Budget, ConnectTimeout: f.ConnectTimeout, AttemptTimeout: f.AttemptTimeout,
		},
	}
	if err := settings.Validate().Err(); err != nil {
		return settings, failure.New(failure.Permanent, "", "%s", inFlags(failure.From(err).Message))
	}
	return settings, nil
}
