package prismacli

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// run8 is one attempt with Prisma 8, which has other commands, another config, and answers in JSON.
type run8 struct {
	*Engine
	url, config string
}

func (e *Engine) apply8(ctx context.Context, url, dir string) (Result, error) {
	config, emits, err := e.stage8(dir)
	if err != nil {
		return Result{}, err
	}
	r := run8{e, url, config}
	if e.options.MigrationsPath != "" {
		return r.migrate(ctx)
	}
	if emits {
		if _, err := r.call(ctx, "contract", "emit"); err != nil {
			return Result{}, err
		}
	}
	return r.update(ctx)
}

func (r run8) migrate(ctx context.Context) (result Result, err error) {
	args := []string{"db", "migrate", "--no-advance-ref"}
	if r.options.Ref != "" {
		args = append(args, "--to="+r.options.Ref)
	}
	answer, err := r.call(ctx, args...)
	for _, applied := range answer.Applied {
		result.Migrations = append(result.Migrations, applied.SpaceID+"/"+applied.DirName)
	}
	return result, err
}

// update asks first what would be lost, since Prisma itself does not ask where the database's policy permits a loss.
func (r run8) update(ctx context.Context) (Result, error) {
	plan, err := r.call(ctx, "db", "update", "--dry-run")
	if err != nil {
		return Result{}, err
	}
	args := []string{"db", "update"}
	var losses []string
	for _, loss := range plan.DataLoss {
		args, losses = append(args, "--delete="+loss.Text), append(losses, "The data in "+r.options.Mask(loss.Text)+" is lost.")
	}
	if len(losses) > 0 && !r.options.AcceptDataLoss {
		return Result{}, failure.New(failure.Forbidden, "", "Prisma warns that this push may lose data, so nothing was changed%s",
			program.Bulleted(losses)).WithHint("To push anyway:  %s", input.AcceptDataLoss.Is(true))
	}
	if _, err := r.call(ctx, args...); err != nil {
		return Result{}, err
	}
	return Result{Warnings: losses}, nil
}

// call runs a command of two words, with any flags.
func (r run8) call(ctx context.Context, args ...string) (answer8, error) {
	name := "prisma " + args[0] + " " + args[1]
	r.options.Status("running " + name + " with Prisma " + r.version.String())
	var printed cappedBuffer
	out, err := r.runWith(ctx, r.url, append(args, "--json", "--no-interactive", "--config", r.config), func(string) {}, &printed)
	outcome := readOutcome(printed.Bytes())
	if err == nil {
		return outcome.Result, nil
	}
	problem := interrupted(ctx, name)
	if problem == nil && outcome.Error.Code == "" {
		problem = failure.New(failure.Permanent, "", "%s", cmp.Or(out.report(), name+" printed nothing: "+err.Error()))
	} else if problem == nil {
		problem = outcome.Error.classify(func(text string) string {
			text = strings.ReplaceAll(text, r.config, r.project.config8)
			return r.options.Mask(strings.ReplaceAll(text, filepath.Dir(r.config), filepath.Dir(r.project.config8)))
		})
	}
	return answer8{}, problem
}

// maxAnswer is far more than the plan of any schema takes.
const maxAnswer = 64 << 20

// cappedBuffer drops what is over maxAnswer.
type cappedBuffer struct{ bytes.Buffer }

func (b *cappedBuffer) Write(data []byte) (int, error) {
	b.Buffer.Write(data[:min(len(data), maxAnswer-b.Len())])
	return len(data), nil
}
