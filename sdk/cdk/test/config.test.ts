import * as assert from "node:assert/strict";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import * as path from "node:path";
import { test } from "node:test";
import type { DatabaseMigrationProps } from "cdk-dbmigrate";
import { Fixture, SCHEMA, folder, synth } from "./fixture";

const internal = createRequire(require.resolve("cdk-dbmigrate"));
const { configIn }: typeof import("../src/config/config") = internal("./config/config");
const { readProject }: typeof import("../src/project") = internal("./project");

test("each form of a config reads as it does in the command line", () => {
  const parts = fs.readFileSync("forms.txtar", "utf8").split(/^-- (.+) --\n/m).slice(1);
  const files = Object.fromEntries(parts.flatMap((name, i) => (i % 2 === 0 ? [[name, parts[i + 1]]] : [])));
  const cases = Object.keys(files).filter((name) => name.endsWith("/wanted"));
  assert.ok(cases.length > 20);
  for (const save of [(text: string) => text, (text: string) => Buffer.from(`\uFEFF${text.replace(/\n/g, "\r")}`, "utf16le")]) {
    const root = folder(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, save(text)])));
    const found = cases.map((name) => {
      const config = configIn(path.join(root, path.dirname(name)));
      const shown = [config.schema, config.migrations, config.tables, config.enums].map(({ value, doubt }) =>
        doubt ? { computed: "?", hidden: "??" }[doubt] : (typeof value === "string"
          ? path.relative(config.root, value) : value?.join(", ")) || "-");
      return `${name}: ${shown.join(" | ")}\n`;
    });
    assert.deepEqual(found, cases.map((name) => `${name}: ${files[name]}`));
  }
});

function project(settings: string, schemaPath = "db"): DatabaseMigrationProps {
  const root = folder({
    "prisma.config.ts": `export default { ${settings} };`, "db/package.json": "{}", "db/schema.prisma": SCHEMA,
    "db/migrations/0_init/migration.sql": "SELECT 1;", "steps/0_other/migration.sql": "SELECT 2;",
  });
  return { schemaText: undefined, schemaPath: path.join(root, schemaPath) };
}

test("the external tables are content, and nothing else of the config is", () => {
  const stack = new Fixture(1);
  const ids = [
    {},
    project('schema: "db", datasource: { url: "postgres://me:hunter2@db" }', "prisma.config.ts"),
    project('schema: "another", tables: { external: ["a"] }'),
    project('schema: "db", tables: { external: ["a", "b"] }'),
    project('schema: "db", tables: { external: ["b", "a"] }', "db/schema.prisma"),
    project('schema: "db", enums: { external: ["a", "b"] }'),
  ].map((props, i) => stack.migrate(props, `M${i}x`).node.id);
  const hashes = ids.map((id) => synth(stack, id).properties.triggers.content);
  assert.deepEqual(hashes.map((hash) => hashes.indexOf(hash)), [0, 0, 0, 3, 3, 5]);
  const [{ files }] = readProject(project('schema: "db", tables: { external: ["a"] }, datasource: { url: "postgres://me:hunter2@db" }'));
  assert.deepEqual(files, [["schema/schema.prisma", SCHEMA], ["prisma.config.mjs", 'export default { tables: { external: ["a"] } };\n']]);
});

test("a config names the migrations, or the schema that they are beside", () => {
  const scripts = (settings: string) =>
    readProject({ migrationsPath: project(settings, "prisma.config.ts").schemaPath })[0].files.map(([name]) => name);
  assert.deepEqual(scripts('migrations: { path: "steps" }'), ["migrations/0_other/migration.sql"]);
  assert.deepEqual(scripts('schema: "db"'), ["migrations/0_init/migration.sql"]);
  assert.throws(() => scripts("migrations: { path: where() }"), /migrations\.path is not known.*migrationsPath/);
});

test("a computed setting stops the synthesis, and names the option that takes its place", () => {
  const stack = new Fixture(1);
  assert.throws(() => stack.migrate(project("schema: where()", "prisma.config.ts"), "A"), /Test\/A: .*schema is not known.*schemaPath/);
  const props = project("schema: where(), tables: { external: a() }, enums: b()");
  assert.throws(() => stack.migrate(props, "B"), /tables\.external is not known.*ignoreTables/);
  assert.throws(() => stack.migrate({ ...props, ignoreTables: ["a"] }, "C"), /enums\.external is not known.*ignoreEnums/);
  stack.migrate({ ...props, ignoreTables: ["a"], ignoreEnums: ["b"] }, "D");
});
