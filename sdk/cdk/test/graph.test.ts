import * as assert from "node:assert/strict";
import { createRequire } from "node:module";
import * as path from "node:path";
import { test } from "node:test";
import { folder } from "./fixture";

const internal = createRequire(require.resolve("cdk-dbmigrate"));
const { readProject }: typeof import("../src/project") = internal("./project");

const NEEDED = {
  "app/1_init/migration.json": "{}", "app/1_init/ops.json": "[{}]",
  "app/2_unfinished/migration.json": "{}", "app/2_unfinished/ops.json": "[]", "app/2_unfinished/migration.ts": "placeholder()",
  "app/refs/eu/production.json": "{}", "pgvector/1_install/migration.json": "{}", "pgvector/1_install/ops.json": "[{}]",
  "pgvector/refs/head.json": "{}", "snapshots/abc/contract.json": "{}",
};

test("a Prisma 8 folder is bundled without its TypeScript, from its own path or a ref's", () => {
  const root = folder({ ...NEEDED, "app/1_init/migration.ts": "", "snapshots/abc/contract.d.ts": "" });
  for (const ref of ["", "app/refs/eu/production.json"]) {
    const [part] = readProject({ migrationsPath: path.join(root, ref) });
    assert.equal(part.path, path.posix.join("migrations", ref));
    assert.deepEqual([...part.files].map(([name]) => name).sort(), Object.keys(NEEDED).map((name) => `migrations/${name}`).sort());
  }
});

test("a missing ref, one space alone, and a mix of versions fail at synthesis", () => {
  const root = folder(NEEDED);
  assert.throws(() => readProject({ migrationsPath: path.join(root, "app/refs/staging.json") }), /there is no ref/);
  assert.throws(() => readProject({ migrationsPath: path.join(root, "app") }), /no migration at app\/NAME\/ops\.json/);
  assert.throws(() => readProject({ migrationsPath: folder({ ...NEEDED, "0_init/migration.sql": "" }) }), /two versions/);
});
