package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

const folderSize = 300

// peer is a migration tool. name and text make a file of its format from a version and a script.
type peer struct {
	title, name, text string
	// history is a query for its rows, without their times.
	history string
	// command takes the folder of the tools, and that of the migrations.
	command func(tools, dir string) program
}

// withURL is for a tool that takes the URL only as an argument. The shell is replaced, so it adds under a millisecond.
func withURL(script string, words ...string) program {
	return append(program{"sh", "-c", "exec " + script}, words...)
}

const (
	gooseRows  = "SELECT id, version_id, is_applied FROM goose_db_version ORDER BY 1"
	dbmateRows = "TABLE schema_migrations ORDER BY 1"
	flywayRows = "SELECT installed_rank, version, description, type, script, checksum, success FROM flyway_schema_history ORDER BY 1"
)

var peers = []peer{
	{"golang-migrate", "%04d_step.up.sql", "%s", "TABLE schema_migrations", func(tools, dir string) program {
		return withURL(`"$0" -path "$1" -database "$DATABASE_URL" up`, filepath.Join(tools, "migrate"), dir)
	}},
	{"goose", "%04d_step.sql", "-- +goose Up\n%s\n-- +goose Down\n", gooseRows, func(tools, dir string) program {
		return withURL(`"$0" -env none -dir "$1" postgres "$DATABASE_URL" up`, filepath.Join(tools, "goose"), dir)
	}},
	{"dbmate", "%04d_step.sql", "-- migrate:up\n%s\n-- migrate:down\n", dbmateRows, func(tools, dir string) program {
		return program{filepath.Join(tools, "dbmate"), "--migrations-dir", dir, "--no-dump-schema", "migrate"}
	}},
	{"Flyway", "V%d__step.sql", "%s", flywayRows, func(tools, dir string) program {
		return program{"java", "-XX:TieredStopAtLevel=1", "-cp", tools + ":" + filepath.Join(tools, "jars", "*"), "RunFlyway", dir}
	}},
}

// folder has migrations that take turns to create a table, add a column to it, and index that.
func (p peer) folder(b testing.TB, size int) string {
	dir := b.TempDir()
	for i := range size {
		script := fmt.Sprintf([]string{
			"CREATE TABLE t%d (id bigserial PRIMARY KEY, name text NOT NULL, created timestamptz NOT NULL DEFAULT now());",
			"ALTER TABLE t%d ADD COLUMN rank int;",
			"CREATE INDEX t%[1]d_rank ON t%[1]d (rank);",
		}[i%3], i/3)
		require.NoError(b, os.WriteFile(filepath.Join(dir, fmt.Sprintf(p.name, i+1)), fmt.Appendf(nil, p.text, script), 0o600))
	}
	return dir
}

func deployFrom(dir string) program {
	return program{dbmigrate, "deploy", "--migrations", dir}
}

func peerTools(b testing.TB) string {
	tools := os.Getenv("DBMIGRATE_BENCH_PEERS")
	if tools == "" {
		dbtest.Missing(b, "the other tools are not installed: run `make bench` or `make test-peers`")
	}
	b.Setenv("PGSSLMODE", "disable")
	b.Setenv("REDGATE_DISABLE_TELEMETRY", "true")
	return tools
}

func BenchmarkFolders(b *testing.B) {
	tools, server := peerTools(b), durable(b)
	heading("Folders of 300 migrations, ours / the tool's",
		"Tool", "Nothing pending", "From empty", "From empty, 20 ms away", "Our peak memory")
	for _, p := range peers {
		dir := p.folder(b, folderSize)
		both := []program{deployFrom(dir), p.command(tools, dir)}
		var idle, fresh, far [2]samples
		var filled [2]string
		for range 3 {
			for i, command := range both {
				filled[i] = server.NewDatabase(b)
				fresh[i].add(command.seconds(b, filled[i]))
			}
		}
		for range map[bool]int{true: 3, false: 31}[p.title == "Flyway"] {
			for i, command := range both {
				idle[i].add(command.seconds(b, filled[i]))
			}
		}
		pair := func(s [2]samples) string {
			return fmt.Sprintf("%.3f s / %.3f s = %.2f", s[0].median(), s[1].median(), s[0].median()/s[1].median())
		}
		// The others make more round trips than goose, and would take minutes.
		distant := ""
		if p.title == "goose" {
			for i, command := range both {
				far[i].add(command.seconds(b, newLink(b, server.NewDatabase(b), 20*time.Millisecond).url))
			}
			distant = pair(far)
		}
		_, megabytes := both[0].usage(b, server.NewDatabase(b))
		row("%s | %s | %s | %s | %.0f MB", p.title, pair(idle), pair(fresh), distant, megabytes)
	}
}
