package provider

import (
	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
)

// DatabaseMigrationArgs are the resource's inputs. Their defaults belong to package migrate and are
// never written into the state, so a new input or default is no change to an existing stack.
type DatabaseMigrationArgs struct {
	SchemaPath string `pulumi:"schemaPath,optional"`
	// SchemaText is secret because a datasource block, or a comment, may hold a literal URL.
	SchemaText        string            `pulumi:"schemaText,optional" provider:"secret"`
	MigrationsPath    string            `pulumi:"migrationsPath,optional"`
	Baseline          string            `pulumi:"baseline,optional"`
	Engine            *Engine           `pulumi:"engine,optional"`
	PrismaCommand     []string          `pulumi:"prismaCommand,optional"`
	DatabaseURL       string            `pulumi:"databaseUrl,optional" provider:"secret"`
	Connection        *Connection       `pulumi:"connection,optional"`
	AWS               *AWS              `pulumi:"aws,optional"`
	AcceptDataLoss    bool              `pulumi:"acceptDataLoss,optional"`
	AcceptDataLossFor []string          `pulumi:"acceptDataLossFor,optional"`
	KeepRemoved       bool              `pulumi:"keepRemoved,optional"`
	Renames           map[string]string `pulumi:"renames,optional"`
	IgnoreTables      []string          `pulumi:"ignoreTables,optional"`
	IgnoreEnums       []string          `pulumi:"ignoreEnums,optional"`
	CreateDatabase    *bool             `pulumi:"createDatabase,optional"`
	LockTimeout       string            `pulumi:"lockTimeout,optional"`
	Retry             *Retry            `pulumi:"retry,optional"`
	Triggers          any               `pulumi:"triggers,optional"`
}

// Annotate describes the inputs.
func (in *DatabaseMigrationArgs) Annotate(a infer.Annotator) {
	a.Describe(&in.SchemaPath, "A `.prisma` file, a folder of them, or the `prisma.config.ts` that names one, relative to the program's folder. "+
		"Editing the content is a change, unless `ignoreChanges` names `schemaHash`; any other update still pushes the current content. "+
		"Moving it is a change only with a relative `file:` URL, which starts there. Give one of this, `schemaText` and `migrationsPath`.")
	a.Describe(&in.SchemaText, "The Prisma schema itself. It is stored as a secret, as it may hold a URL.")
	a.Describe(&in.MigrationsPath, "A Prisma migrations folder, or the `prisma.config.ts` that names one, to deploy as `prisma migrate deploy` does. "+
		"The scripts run as they are, with no data-loss guard.")
	a.Describe(&in.Baseline, "With `migrationsPath`: if the database has tables but no history, record the migrations up to this one as applied. "+
		"An empty database runs them all.")
	a.Describe(&in.Engine, "What does the work. Default `builtin`.")
	a.Describe(&in.PrismaCommand, "With the `prisma` engine: the command, as a list of words. Default the nearest `node_modules/.bin/prisma`.")
	a.Describe(&in.DatabaseURL, "The database's URL, as written for Prisma. The schema's own `url` is never used.")
	a.Describe(&in.Connection, "The database field by field, with no URL escaping. A field set here wins over `databaseUrl`.")
	a.Describe(&in.AWS, "An Aurora cluster, its secret, IAM authentication or the Data API. Without this, nothing of AWS is called.")
	a.Describe(&in.AcceptDataLoss, "Allow changes that discard stored values. Default false: such a push fails and changes nothing.")
	a.Describe(&in.AcceptDataLossFor, "Allow only the named losses. `Table` or `Table.column` approves a drop, and `Table.column:cast` "+
		"a cast that changes values. Names are the database's. An entry that no change needs gets a warning.")
	a.Describe(&in.KeepRemoved, "Leave the tables, columns and enum values that the schema no longer names, so that an application "+
		"can roll back. A kept column that was required becomes optional. Default false.")
	a.Describe(&in.Renames, "Old database names to new ones, for tables, columns and enum values, such as `User.fullName` to `User.name`. "+
		"A rename keeps the data, and runs only while the old name exists and the new one does not.")
	a.Describe(&in.IgnoreTables, "Patterns, such as `audit_*`, of tables that something else owns. A push leaves them alone, "+
		"and so it does the external tables in the project's `prisma.config.ts`.")
	a.Describe(&in.IgnoreEnums, "The same for PostgreSQL enums.")
	a.Describe(&in.CreateDatabase, "Create the database if the server lacks it, with a warning. Default true.")
	a.Describe(&in.LockTimeout, "The longest that a statement may queue for a lock in front of the application. It then gives way, and tries "+
		"again within `retry.budget`. `0s` is no limit. Default `250ms`.")
	a.Describe(&in.Retry, "Limits on waiting for a database that is asleep or busy.")
	a.Describe(&in.Triggers, "Any values, usually as a list. A change runs the migration again.")
}

func (in DatabaseMigrationArgs) settings() migrate.Settings {
	settings := migrate.Settings{
		SchemaPath:        in.SchemaPath,
		SchemaText:        in.SchemaText,
		MigrationsPath:    in.MigrationsPath,
		Baseline:          in.Baseline,
		PrismaCommand:     in.PrismaCommand,
		DatabaseURL:       in.DatabaseURL,
		AcceptDataLoss:    in.AcceptDataLoss,
		AcceptDataLossFor: in.AcceptDataLossFor,
		KeepRemoved:       in.KeepRemoved,
		Renames:           in.Renames,
		IgnoreTables:      in.IgnoreTables,
		IgnoreEnums:       in.IgnoreEnums,
		LockTimeout:       in.LockTimeout,
		CreateDatabase:    in.CreateDatabase,
	}
	if in.Connection != nil {
		settings.Connection = in.Connection.settings()
	}
	if in.Engine != nil {
		settings.Engine = string(*in.Engine)
	}
	if in.AWS != nil {
		settings.AWS = migrate.AWS(*in.AWS)
	}
	if in.Retry != nil {
		settings.Retry = migrate.Retry(*in.Retry)
	}
	return settings
}

// Engine is the engine input.
type Engine string

// Values lists the engines.
func (Engine) Values() []infer.EnumValue[Engine] {
	return []infer.EnumValue[Engine]{
		{Name: "Builtin", Value: migrate.Builtin, Description: "The provider's own engine. It needs no Node.js and no Prisma."},
		{Name: "Prisma", Value: migrate.Prisma, Description: "The project's own Prisma CLI, for what the builtin engine lacks. " +
			"A preview shows no SQL, and a refresh finds no drift."},
	}
}

// Retry is the retry input.
type Retry struct {
	MaxAttempts    *int   `pulumi:"maxAttempts,optional"`
	InitialDelay   string `pulumi:"initialDelay,optional"`
	MaxDelay       string `pulumi:"maxDelay,optional"`
	Budget         string `pulumi:"budget,optional"`
	ConnectTimeout string `pulumi:"connectTimeout,optional"`
	AttemptTimeout string `pulumi:"attemptTimeout,optional"`
	PreviewWait    string `pulumi:"previewWait,optional"`
}

// Annotate describes the limits.
func (r *Retry) Annotate(a infer.Annotator) {
	a.Describe(r, "Limits on retrying transient failures. Durations are written like `500ms`, `30s` or `5m`.")
	a.Describe(&r.MaxAttempts, "The most attempts in one `pulumi up`. Default 6.")
	a.Describe(&r.InitialDelay, "The wait after the first failure. Each later wait is twice as long, "+
		"and any of them ends as soon as the database wakes. Default `3s`.")
	a.Describe(&r.MaxDelay, "The longest wait between attempts. Default `60s`.")
	a.Describe(&r.Budget, "The time after which there is no more waiting and no new attempt. "+
		"It never stops a running statement. Default `5m`.")
	a.Describe(&r.ConnectTimeout, "How long one attempt may take to connect. Default the URL's `connect_timeout`, or else `30s`.")
	a.Describe(&r.AttemptTimeout, "How long one attempt may take in all. Default `30m`.")
	a.Describe(&r.PreviewWait, "How long a preview waits for the database before it shows an estimate. "+
		"With `0s`, a preview never connects. Default `5s`.")
}
