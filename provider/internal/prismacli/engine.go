// Package prismacli runs the project's own Prisma CLI, as one attempt of the retry loop.
//
// Prisma looks for its database and its migrations in many places, which differ by version. So it is
// not shown the project's files, but a private copy that names one database and one folder.
package prismacli

import (
	"cmp"
	"context"
	"os"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// Options say what to run. Exactly one of SchemaPath, SchemaText and MigrationsPath is set.
type Options struct {
	// Command starts the CLI. The default is the nearest node_modules/.bin/prisma.
	Command                                []string
	SchemaPath, SchemaText, MigrationsPath string
	// Prisma8Folder says that the migrations are in that format. Ref, if set, is the one of its refs to arrive at.
	Prisma8Folder bool
	Ref           string
	// ConfigFile is the absolute path of the project's config. The default is the nearest.
	ConfigFile     string
	AcceptDataLoss bool
	// Status, if set, is told of progress.
	Status func(string)
	// Mask, if set, takes secrets out of the output before it is read, so it must leave common words alone.
	Mask func(string) string
}

// Result is what an attempt did, even one that failed.
type Result struct {
	// Migrations are those that `migrate deploy` applied.
	Migrations []string
	// Warnings are the losses that `db push` was allowed to cause.
	Warnings []string
}

// Engine applies one schema or migrations folder. It makes one attempt at a time.
type Engine struct {
	options Options
	project *project
	command []string
	// version is zero until the CLI has been asked.
	version version
}

// New reads the project and finds its CLI. It starts no process.
func New(o Options) (*Engine, error) {
	if o.Status == nil {
		o.Status = func(string) {}
	}
	if o.Mask == nil {
		o.Mask = func(line string) string { return line }
	}
	p, err := readProject(o)
	if err != nil {
		return nil, failure.From(err)
	}
	command, err := findCommand(o.Command, p.dir, p.workDir)
	if err != nil {
		return nil, err
	}
	return &Engine{options: o, project: p, command: command}, nil
}

// Apply runs `db push` or `migrate deploy`, or their successors in Prisma 8, once on the database at url.
// Its error is a *failure.Error, which may repeat a password that Prisma printed: see Secrets.
func (e *Engine) Apply(ctx context.Context, url string) (Result, error) {
	result, err := e.apply(ctx, url)
	if err != nil {
		return result, failure.From(err)
	}
	return result, nil
}

func (e *Engine) apply(ctx context.Context, url string) (Result, error) {
	if url == "" {
		return Result{}, failure.New(failure.Permanent, failure.CodeBadURL, "there is no database URL to give Prisma")
	}
	if e.version == (version{}) {
		found, err := e.askVersion(ctx, url)
		if err != nil {
			return Result{}, err
		}
		e.version = found
	}
	url = absolutePaths(url, e.project.base(e.version))

	dir, err := os.MkdirTemp("", "dbmigrate-prisma-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(dir)
	if e.version.atLeast(8, 0) {
		return e.apply8(ctx, url, dir)
	} else if e.options.Prisma8Folder || e.project.isContract() {
		return Result{}, failure.New(failure.Permanent, "", "these files are Prisma 8's, but the CLI is Prisma %s", e.version).
			WithHint("%s", installHint)
	}
	flags, err := e.project.stage(dir, e.version, url)
	if err != nil {
		return Result{}, err
	}

	args := e.subcommand()
	name := "prisma " + args[0] + " " + args[1]
	e.options.Status("running " + name + " with Prisma " + e.version.String())
	seen := &progress{status: e.options.Status}
	out, err := e.run(ctx, url, append(args, flags...), seen.read)
	if err == nil {
		return seen.succeeded(), nil
	}
	problem := interrupted(ctx, name)
	if problem == nil {
		problem = classify(cmp.Or(out.report(), name+" printed nothing: "+err.Error()), e.project.mentions, seen)
		problem.Message = e.project.unstage(problem.Message, dir)
	}
	return seen.failed(problem), problem
}

func (e *Engine) subcommand() []string {
	if e.options.MigrationsPath != "" {
		return []string{"migrate", "deploy"}
	}
	args := []string{"db", "push"}
	if !e.version.atLeast(7, 0) {
		args = append(args, "--skip-generate")
	}
	if e.options.AcceptDataLoss {
		args = append(args, "--accept-data-loss")
	}
	return args
}

// interrupted is nil while ctx lives. The retry loop knows whether a timeout or the user ended it.
func interrupted(ctx context.Context, name string) *failure.Error {
	if ctx.Err() == nil {
		return nil
	}
	problem := failure.New(failure.Transient, "", "%s was stopped before it finished", name)
	problem.Cause = ctx.Err()
	return problem
}
