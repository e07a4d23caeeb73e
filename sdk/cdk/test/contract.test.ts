import * as assert from "node:assert/strict";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import * as path from "node:path";
import { test } from "node:test";
import { SCHEMA, folder } from "./fixture";

const internal = createRequire(require.resolve("cdk-dbmigrate"));
const { readProject }: typeof import("../src/project") = internal("./project");

const CONTRACT = '{\n  "schemaVersion": "1"\n}\n';
const SOURCE = "// use prisma-8\nmodel Note {\n  id Int @id\n}\n";

function bundled(root: string, name: string): Record<string, unknown> {
  return Object.fromEntries(readProject({ schemaPath: path.join(root, name) })[0].files);
}

test("a contract is bundled from its file, its folder, its schema, its config or its text", () => {
  const root = folder({
    "prisma.config.ts": 'export default { orm: { contract: "db/app.prisma" } };', "db/app.prisma": SOURCE, "db/app.json": CONTRACT,
    "only/contract.json": Buffer.from(`\uFEFF${CONTRACT.replace(/\n/g, "\r\n")}`, "utf16le"),
  });
  const alone = { "schema/contract.json": CONTRACT };
  assert.deepEqual(bundled(root, "db/app.json"), alone);
  assert.deepEqual(bundled(root, "only"), alone);
  assert.deepEqual(Object.fromEntries(readProject({ schemaText: CONTRACT })[0].files), alone);
  for (const name of ["db/app.prisma", "prisma.config.ts"]) {
    assert.deepEqual(bundled(root, name), { ...alone, "schema/schema.prisma": SOURCE });
  }
});

test("a Prisma 7 schema is not taken for the contract that was emitted from it", () => {
  const root = folder({ "schema.prisma": SCHEMA, "contract.json": CONTRACT });
  assert.deepEqual(bundled(root, "schema.prisma"), { "schema/schema.prisma": SCHEMA });
});

test("a missing or older contract fails the synthesis", () => {
  const root = folder({ "a/contract.prisma": SOURCE, "b/contract.prisma": SOURCE, "b/contract.json": CONTRACT });
  fs.utimesSync(path.join(root, "b/contract.json"), 1, 1);
  assert.throws(() => bundled(root, "a"), /has no contract.json beside it: run `prisma contract emit`/);
  assert.throws(() => bundled(root, "b/contract.prisma"), /out of date.*prisma contract emit/);
});
