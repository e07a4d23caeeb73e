package prismacli

import (
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

var installHint = advice.New("Install Prisma 5, 6, 7 or 8 in the project, as with `npm install --save-dev prisma@7`, or name it with %s. "+
	"It is never downloaded for you.", input.PrismaCommand)

// reservedFlags would choose another database or schema, or lose data behind acceptDataLoss's back.
var reservedFlags = []string{
	"--url", "--schema", "--config", "--force-reset", "--accept-data-loss", "--db", "--to", "--delete", "--permit-policy-change",
}

// findCommand checks the user's command, or else looks in and above each folder for an installed CLI.
func findCommand(given []string, folders ...string) ([]string, error) {
	if len(given) > 0 {
		return given, checkCommand(given)
	}
	for dir := range upwards(folders...) {
		command := installedCLI(filepath.Join(dir, "node_modules"))
		if _, err := os.Stat(command[len(command)-1]); err == nil {
			return command, nil
		}
	}
	return nil, failure.New(failure.Permanent, "", "no Prisma CLI was found: there is no node_modules/.bin/prisma in or above %s",
		strings.Join(slices.Compact(folders), " or ")).WithHint("%s", installHint)
}

func checkCommand(command []string) error {
	if _, err := exec.LookPath(command[0]); err != nil {
		return failure.New(failure.Permanent, "", "cannot run the Prisma CLI: %v", err).
			WithHint("%s is a list of words, and no shell reads it. %s", input.PrismaCommand, installHint)
	}
	if downloads(command) {
		return failure.New(failure.Permanent, "", "prismaCommand would download a Prisma CLI").WithHint("%s", installHint)
	}
	// What comes before "--" belongs to a launcher, as in `doppler run --config prd -- prisma`.
	for _, word := range slices.Backward(command) {
		if word == "--" {
			break
		}
		if flag, _, _ := strings.Cut(word, "="); slices.Contains(reservedFlags, flag) {
			return failure.New(failure.Permanent, "", "prismaCommand must not have %s, which would override the other inputs", flag).
				WithHint("Give only the words that start the CLI.")
		}
	}
	return nil
}

// downloads knows the package runners that fetch what is missing whatever the environment says.
func downloads(command []string) bool {
	has := func(word string) bool { return slices.Contains(command[1:], word) }
	switch name := filepath.Base(command[0]); strings.TrimSuffix(name, filepath.Ext(name)) {
	case "npx", "npm":
		return has("-y") || has("--yes")
	case "pnpm", "yarn":
		return has("dlx")
	case "pnpx":
		return true
	case "bunx":
		return !has("--no-install")
	case "bun":
		return has("x") && !has("--no-install")
	}
	return false
}

// upwards yields each absolute folder, followed by its parents.
func upwards(folders ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, dir := range folders {
			for last := ""; dir != last; last, dir = dir, filepath.Dir(dir) {
				if !yield(dir) {
					return
				}
			}
		}
	}
}
