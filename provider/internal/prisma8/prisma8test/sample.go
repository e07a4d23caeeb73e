package prisma8test

import (
	"embed"
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

//go:embed testdata/blog
var testdata embed.FS

// The sample's migrations, in the order in which they run. Prisma planned the application's. Names drops User.nick, and adds
// User.name and fills it with Name, under the invariant names-filled. Tags renames Post.title and adds a column.
const (
	Extension = "citext/20260101T0000_install"
	Init      = "app/20261229T1503_init"
	Names     = "app/20261229T1503_names"
	Tags      = "app/20261229T1518_tags"

	Name = `O'Hara \ $2; --`
)

// Sample is a project's contract.prisma, contract.json and migrations.
func Sample() fs.FS {
	sample, _ := fs.Sub(testdata, "testdata/blog") // The name is valid.
	return sample
}

// sampleConfig declares the sample's extension, which is made of what its contract space holds.
const sampleConfig = `import { readFileSync } from "node:fs";
import { definePrismaConfig } from "prisma/config";
import { defineConfig } from "@prisma/orm-postgres/config";
import { contractSpaceFromJson } from "@prisma/orm-toolchain/migration-tools/spaces";

const read = (name) => JSON.parse(readFileSync(new URL("migrations/" + name, import.meta.url), "utf8"));
const [headRef, dirName, ids] = [read("citext/refs/head.json"), "20260101T0000_install", { familyId: "sql", targetId: "postgres" }];
const contractSpace = contractSpaceFromJson({
  headRef,
  contractJson: read("snapshots/" + headRef.hash + "/contract.json"),
  migrations: [{ dirName, metadata: read("citext/" + dirName + "/migration.json"), ops: read("citext/" + dirName + "/ops.json") }],
});
const extensions = [{ kind: "extension", id: "citext", version: "1.0.0", ...ids, contractSpace, create: () => ids }];
export default definePrismaConfig({
  orm: defineConfig({ contract: "./contract.prisma", extensions, db: { connection: process.env["DATABASE_URL"] } }),
});
`

// NewSample makes a project that has the Sample.
func NewSample(t testing.TB) *Project {
	t.Helper()
	p := New(t)
	require.NoError(t, os.CopyFS(p.Dir, Sample()))
	p.Write("prisma.config.ts", sampleConfig)
	return p
}
