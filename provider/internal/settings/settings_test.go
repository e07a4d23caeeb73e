package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/report"
)

func TestValidate(t *testing.T) {
	for name, c := range map[string]struct {
		settings      Settings
		unknown, want []string
	}{
		"nothing":     {want: []string{"schemaPath", "databaseUrl"}},
		"all unknown": {unknown: []string{"schemaText", "connection.host"}},
		"unknown URL": {Settings{SchemaPath: "s", Connection: Connection{Port: -1}}, []string{"databaseUrl"}, []string{"connection.port"}},
		"unknown host": {
			Settings{SchemaPath: "s", Connection: Connection{Database: "d"}}, []string{"connection.host"}, []string{"connection.username"},
		},
		"all wrong": {
			settings: Settings{
				SchemaPath: "s", SchemaText: "t", DatabaseURL: "x", Connection: Connection{SSLMode: "on"},
				Retry: Retry{MaxAttempts: new(0), MaxDelay: "-1s", Budget: "5", PreviewWait: "0s"},
			},
			want: []string{"schemaText", "databaseUrl", "connection.sslMode", "retry.maxAttempts", "retry.maxDelay", "retry.budget"},
		},
	} {
		var got []string
		for _, problem := range c.settings.Validate(c.unknown...) {
			got = append(got, problem.Input.Path())
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestScrubbing(t *testing.T) {
	s := report.NewScrubber(nil, Settings{DatabaseURL: "postgres://u:a%2Fb@h/d", Connection: Connection{Password: "pass"}}.Secrets())
	assert.Equal(t, "[secret] [secret] [secret] password [secret] mysql://x:[secret]@y",
		s.Text("a%2Fb a/b pass password postgres://u:a%2Fb@h/d mysql://x:p@ss@y"))
}

func TestAnInputThatTheEngineCannotHonourIsRefused(t *testing.T) {
	for want, given := range map[string]Settings{
		"keepRemoved: the prisma engine cannot honour this":    {SchemaPath: "s", Engine: EnginePrisma, KeepRemoved: true},
		"createDatabase: the prisma engine cannot honour this": {SchemaPath: "s", Engine: EnginePrisma, CreateDatabase: new(false)},
		`prismaCommand: needs engine: "prisma"`:                {SchemaPath: "s", PrismaCommand: []string{"prisma"}},
		"baseline: needs migrationsPath":                       {SchemaPath: "s", Baseline: "0_init"},
		"engine: must be one of builtin, prisma, command":      {SchemaPath: "s", Engine: "other"},
		"renames: applies to a push, and not to migrationsPath, whose scripts run as they are": {
			MigrationsPath: "m", Renames: map[string]string{"a": "b"},
		},
	} {
		given.DatabaseURL = "file:a.db"
		assert.EqualError(t, given.Validate().Err(advice.Inputs), "permanent: "+want)
	}
	defaults := Settings{
		SchemaPath: "s", DatabaseURL: "file:a.db", Engine: EnginePrisma, CreateDatabase: new(true), IgnoreTables: []string{},
	}
	assert.Empty(t, defaults.Validate())
}

func TestARunnerGetsNothingLocal(t *testing.T) {
	given := Settings{SchemaText: "t", KeepRemoved: true, AWS: AWS{RunnerFunction: "f", Profile: "p", AssumeRoleARN: "r", Region: "kept"}}
	assert.Equal(t, Settings{KeepRemoved: true, AWS: AWS{Region: "kept"}}, given.WithoutLocal())
	assert.Equal(t, "f", given.AWS.RunnerFunction)
}

func TestTheCommandEngineRefusesWhatItCannotHonour(t *testing.T) {
	given := Settings{Engine: EngineCommand, Command: []string{"tool"}, DatabaseURL: "mysql+pymysql://u@h/d", CreateDatabase: new(false)}
	assert.Empty(t, given.Validate())
	given.SchemaPath, given.AcceptDataLoss, given.GuardScripts, given.Command, given.Connection.SSLMode = "s", true, true, nil, SSLModeRequire
	given.AWS = AWS{ClusterARN: "arn:aws:rds:r:1:cluster:c", DataAPI: true, RunnerFunction: "f"}
	var refused []string
	for _, problem := range given.Validate() {
		refused = append(refused, problem.Input.Path())
	}
	assert.ElementsMatch(t,
		[]string{"schemaPath", "acceptDataLoss", "guardScripts", "command", "connection.sslMode", "aws.dataApi", "aws.runnerFunction"}, refused)
	builtin := Settings{SchemaPath: "s", DatabaseURL: "file:a.db", Command: []string{"tool"}}
	assert.EqualError(t, builtin.Validate().Err(advice.Inputs), `permanent: command: needs engine: "command"`)
}

func TestAMaskIsNotMaskedAgain(t *testing.T) {
	s := report.NewScrubber(nil, []string{"secret"})
	assert.Equal(t, "is [secret]", s.Text(s.Text("is secret")))
}
