package migrate

import (
	"slices"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

// Problem is one thing wrong with the settings.
type Problem struct {
	Input   *input.Input
	Message advice.Text
}

// Problems are all that is wrong with the settings.
type Problems []Problem

// Err returns the problems as one permanent failure, or nil if there are none.
func (p Problems) Err(spelling advice.Spelling) error {
	if len(p) == 0 {
		return nil
	}
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = advice.New("%s: %s", problem.Input, problem.Message).In(spelling)
	}
	return failure.New(failure.Permanent, "", "%s", strings.Join(lines, "\n"))
}

// Validate checks the settings without reading a file or connecting. unknown lists the paths of
// properties whose values are not known yet, such as "databaseUrl", "connection" or
// "connection.host". Those are left empty in s, and taken to be present and valid.
func (s Settings) Validate(unknown ...string) Problems {
	return append(s.sourceProblems(unknown), s.runProblems(unknown...)...)
}

// SourceInputs are the ways to say what a database is brought to.
var SourceInputs = []string{"schemaPath", "schemaText", "migrationsPath"}

func (s Settings) sourceProblems(unknown []string) Problems {
	var given []*input.Input
	sources := []*input.Input{input.SchemaPath, input.SchemaText, input.MigrationsPath}
	for i, value := range []string{s.SchemaPath, s.SchemaText, s.MigrationsPath} {
		if value != "" || slices.Contains(unknown, SourceInputs[i]) {
			given = append(given, sources[i])
		}
	}
	switch len(given) {
	case 0:
		return Problems{{input.SchemaPath, advice.New("give the schema, as %s or %s, or else %s", sources[0], sources[1], sources[2])}}
	case 1:
		return nil
	}
	return Problems{{given[1], advice.New("give either %s or %s, not both", given[0], given[1])}}
}

func (s Settings) runProblems(unknown ...string) Problems {
	params, found := s.resolve()
	problems := append(s.AWS.problems(params, unknown), s.conflicts(unknown)...)
	// Prisma may yet turn out to be the judge of the URL.
	if s.verbatim() || slices.Contains(unknown, "engine") && s.DatabaseURL != "" {
		found = nil
	}
	for _, problem := range found {
		mayArrive := s.AWS.locates() || slices.ContainsFunc(unknown, func(path string) bool {
			return slices.Contains([]string{"databaseUrl", "connection", "aws", "aws.clusterArn", "aws.secretArn", "aws.runnerFunction"}, path) ||
				path == problem.Input.Path() || problem.Input == input.DatabaseURL && strings.HasPrefix(path, "connection.")
		})
		if !problem.Missing || !mayArrive {
			problems = append(problems, Problem{problem.Input, problem.Message})
		}
	}
	for i, patterns := range [][]string{s.IgnoreTables, s.IgnoreEnums} {
		for _, pattern := range patterns {
			if plan.CheckPattern(pattern) != nil {
				property := []*input.Input{input.IgnoreTables, input.IgnoreEnums}[i]
				problems = append(problems, Problem{property, advice.New(`%q is not a pattern such as "audit_*" or "logs.*"`, pattern)})
			}
		}
	}
	_, more := s.limits()
	return append(problems, more...)
}

func (s Settings) resolve(fallbacks ...connection.Fields) (connection.Params, []connection.Problem) {
	return connection.Resolve(s.DatabaseURL, connection.Fields(s.Connection), fallbacks...)
}

func (s Settings) createsDatabase() bool { return s.CreateDatabase == nil || *s.CreateDatabase }

// Budget is retry.budget, or its default.
func (s Settings) Budget() (time.Duration, error) {
	parsed, problems := s.limits()
	return parsed.Budget, problems.Err(advice.Inputs)
}

// limits are Retry and LockTimeout, parsed and with defaults.
type limits struct {
	retry.Policy
	previewWait, lockTimeout time.Duration
}

func (s Settings) limits() (limits, Problems) {
	r := s.Retry
	parsed := limits{Policy: retry.Defaults(), previewWait: 5 * time.Second, lockTimeout: 250 * time.Millisecond}
	var problems Problems
	if r.MaxAttempts != nil {
		if parsed.MaxAttempts = *r.MaxAttempts; parsed.MaxAttempts < 1 {
			problems = append(problems, Problem{input.MaxAttempts, advice.Plain("must be at least 1")})
		}
	}
	for _, field := range []struct {
		name  *input.Input
		text  string
		value *time.Duration
		least time.Duration
	}{
		{input.InitialDelay, r.InitialDelay, &parsed.InitialDelay, time.Millisecond},
		{input.MaxDelay, r.MaxDelay, &parsed.MaxDelay, time.Millisecond},
		{input.Budget, r.Budget, &parsed.Budget, time.Millisecond},
		{input.ConnectTimeout, r.ConnectTimeout, &parsed.ConnectTimeout, time.Millisecond},
		{input.AttemptTimeout, r.AttemptTimeout, &parsed.AttemptTimeout, time.Millisecond},
		{input.PreviewWait, r.PreviewWait, &parsed.previewWait, 0},
		{input.LockTimeout, s.LockTimeout, &parsed.lockTimeout, 0},
	} {
		if field.text == "" {
			continue
		}
		value, err := time.ParseDuration(field.text)
		switch {
		case err != nil:
			problems = append(problems, Problem{field.name, advice.New(`%q is not a duration such as "500ms", "30s" or "5m"`, field.text)})
		case value < field.least:
			problems = append(problems, Problem{field.name, advice.New("must be at least %s", field.least)})
		default:
			*field.value = value
		}
	}
	if r.MaxDelay == "" {
		parsed.MaxDelay = max(parsed.MaxDelay, parsed.InitialDelay)
	}
	return parsed, problems
}
