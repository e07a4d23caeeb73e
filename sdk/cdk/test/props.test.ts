import * as assert from "node:assert/strict";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import * as path from "node:path";
import { test } from "node:test";
import { Aws, Duration, aws_rds as rds } from "aws-cdk-lib";
import type { DatabaseMigrationProps } from "cdk-dbmigrate";
import { Fixture, SCHEMA, folder, synth } from "./fixture";

const { readMigrations }: typeof import("../src/scripts") = createRequire(require.resolve("cdk-dbmigrate"))("./scripts");

const at = (schemaPath: string): DatabaseMigrationProps => ({ schemaText: undefined, schemaPath });

test("the hash follows the schema's content, not its path or encoding", () => {
  const windows = `\uFEFF${SCHEMA.replace(/\n/g, "\r\n")}`;
  const linked = folder({ "schema.prisma": SCHEMA });
  fs.symlinkSync(folder({ "more.prisma": "model More {\n  id Int @id\n}\n" }), path.join(linked, "models"));
  fs.symlinkSync(linked, path.join(linked, "loop"));
  const same = [
    { schemaText: windows },
    at(folder({ "schema.prisma": SCHEMA.replace(/\n/g, "\r") })),
    at(path.join(folder({ "app.prisma": windows }), "app.prisma")),
    at(folder({ "schema.prisma": Buffer.from(windows, "utf16le"), ".env": "not shipped" })),
  ];
  const stack = new Fixture(1);
  const ids = [{}, ...same, { schemaText: SCHEMA.replace("Note", "Memo") }, at(linked)].map((props, i) =>
    stack.migrate(props, `M${i}x`).node.id);
  const found = ids.map((id) => synth(stack, id));
  for (const hashes of [found.map((m) => m.properties.triggers.content), found.map((m) => m.handler.Code.S3Key)]) {
    assert.deepEqual(hashes.map((hash) => hashes.indexOf(hash)), [0, 0, 0, 0, 0, 5, 6]);
  }
});

test("options reach the function under their own names, and a large caCert as a file", () => {
  const options = { acceptDataLossFor: ["A.b"], keepRemoved: true, renames: { "A.c": "A.d" }, ignoreTables: ["x_*"], ignoreEnums: ["y"],
    createDatabase: false };
  const stack = new Fixture(1);
  stack.migrate({
    ...options, triggers: [null, 1], retry: { maxAttempts: 2, budget: Duration.minutes(45) },
    caCert: `-----BEGIN CERTIFICATE-----\n${"A".repeat(9000)}\n-----END CERTIFICATE-----\n`,
  });
  const { template, properties } = synth(stack);
  assert.deepEqual({ ...properties, ...options }, properties);
  assert.deepEqual(properties.retry, { maxAttempts: 2, budget: "2700000ms" });
  assert.equal(properties.connection.caCert, "ca.pem");
  assert.equal(properties.triggers.user, "[null,1]");
  assert.match(JSON.stringify(template.findResources("AWS::StepFunctions::StateMachine")), /IntervalSeconds\W+5\W+MaxAttempts\W+720\W/);
});

test("a migrations folder ships as it is, and a new script is a change", () => {
  const first = { "migration_lock.toml": 'provider = "postgresql"\n', "0_init/migration.sql": "SELECT 1;\r\n" };
  const stack = new Fixture(1);
  const ids = [first, { ...first, "1_more/migration.sql": "SELECT 2;" }].map((files, i) =>
    stack.migrate({ schemaText: undefined, migrationsPath: folder(files), baseline: "0_init" }, `M${i}x`).node.id);
  const [one, two] = ids.map((id) => synth(stack, id).properties);
  assert.deepEqual([one.migrationsPath, one.baseline, one.schemaPath], ["migrations", "0_init", undefined]);
  assert.notEqual(one.triggers.content, two.triggers.content);
});

test("a hidden folder among the migrations is passed over, unless it has a script", () => {
  const first = { "0_init/migration.sql": "SELECT 1;" };
  const stack = new Fixture(1);
  const ids = [first, { ...first, ".idea/workspace.xml": "", ".DS_Store": "" },
    { ...first, ".fix/migration.sql": "SELECT 2;" }].map((files, i) =>
    stack.migrate({ schemaText: undefined, migrationsPath: folder(files) }, `M${i}x`).node.id);
  const hashes = ids.map((id) => synth(stack, id).properties.triggers.content);
  assert.deepEqual(hashes.map((hash) => hashes.indexOf(hash)), [0, 0, 2]);
});

test("a schema and a saved plan are bundled beside the migrations", () => {
  const stack = new Fixture(1);
  const planPath = path.join(folder({ "release.json": "{}" }), "release.json");
  stack.migrate({ migrationsPath: folder({ "0_init/migration.sql": "SELECT 1;" }), planPath, ignoreTables: ["audit_*"] });
  const { properties } = synth(stack);
  assert.deepEqual([properties.schemaPath, properties.migrationsPath, properties.planPath],
    ["schema", "migrations", "planPath/release.json"]);
});

test("another tool's folder is bundled without what no tool reads", () => {
  const names = (files: Record<string, string>) => [...readMigrations(folder(files)).keys()];
  assert.deepEqual(names({ "0000_a.sql": "", "meta/_journal.json": "{}", "meta/0000_snapshot.json": "{}", "README.md": "" }),
    ["0000_a.sql", "meta/_journal.json"]);
  assert.deepEqual(names({ "20240101000000_a/migration.sql": "", "20240101000000_a/snapshot.json": "{}" }),
    ["20240101000000_a/migration.sql", "20240101000000_a/snapshot.json"]);
  assert.deepEqual(names({ "sub/V1__a.sql": "", "sub/V1__a.sql.conf": "", "V2__b.java": "", ".old/V3__c.sql": "" }),
    ["V2__b.java", "sub/V1__a.sql", "sub/V1__a.sql.conf"]);
});

test("an Aurora MySQL cluster is wired as a PostgreSQL one is", () => {
  const stack = new Fixture(1, {
    engine: rds.DatabaseClusterEngine.auroraMysql({ version: rds.AuroraMysqlEngineVersion.of("8.0.mysql_aurora.3.10.0", "8.0") }),
  });
  stack.migrate({ schemaText: undefined, migrationsPath: folder({ "V1__a.sql": "" }), database: "main" });
  const { template, properties } = synth(stack);
  assert.equal(properties.dialect, "mysql");
  assert.match(JSON.stringify(properties.connection.port), /Endpoint\.Port/);
  assert.match(JSON.stringify(template.findResources("AWS::EC2::SecurityGroupIngress")), /Endpoint\.Port/);
});

test("mistakes stop the synthesis, and name the construct", () => {
  const stack = new Fixture(1, { enableDataApi: false });
  const imported = rds.DatabaseCluster.fromDatabaseClusterAttributes(stack, "Old", {
    clusterIdentifier: "old", engine: { ...rds.DatabaseClusterEngine.AURORA_MYSQL, engineFamily: "ORACLE" },
  });
  const broken = folder({ "schema.prisma": SCHEMA });
  fs.symlinkSync("gone", path.join(broken, "lost.prisma"));
  const cases: [DatabaseMigrationProps, string][] = [
    [{ schemaPath: "prisma" }, "schemaPath or schemaText, not both"],
    [{ schemaText: undefined }, "give schemaPath, schemaText or migrationsPath"],
    [{ migrationsPath: folder(), acceptDataLossFor: ["User"] }, "acceptDataLossFor needs guardScripts"],
    [{ migrationsPath: folder(), resolve: { "0_init": "done" } }, "each entry of resolve must be"],
    [{ baseline: "0_init" }, "baseline needs migrationsPath"],
    [{ schemaText: undefined, migrationsPath: folder(), keepRemoved: true }, "not to migrationsPath"],
    [{ schemaText: undefined, migrationsPath: folder() }, "holds no migration"],
    [{ schemaText: undefined, migrationsPath: folder({ "0_init/notes.txt": "" }) }, "no migration file at .*0_init"],
    [{ schemaText: " \n" }, "the schema is empty"],
    [{ schemaText: Aws.REGION }, "cannot hold tokens"],
    [at("no/such.prisma"), "no file or folder at"],
    [at(folder()), "holds no .prisma file"],
    [at(broken), "lost.prisma"],
    [at(folder({ "a.prisma": Buffer.from("// caf\xe9 ", "latin1") })), "save it as UTF-8"],
    [{ caCert: "missing.pem" }, "caCert must be PEM"],
    [{ cluster: undefined }, "give cluster, instance or secret"],
    [{ cluster: imported }, "only PostgreSQL.*give secret.*give vpc"],
    [{ dataApi: true, vpc: stack.vpc }, "needs no VPC.*enableDataApi: false"],
    [{ iamAuth: true }, "needs username.*iamAuthentication: true"],
    [{ retry: { maxAttempts: 0, budget: Duration.hours(1) } }, "maxAttempts.*at most 45 minutes"],
    [{ ignoreTables: Array<string>(400).fill("some_table") }, "environment holds 4096"],
  ];
  cases.forEach(([props, message], i) => assert.throws(() => stack.migrate(props, `M${i}`), new RegExp(`Test/M${i}: .*${message}`)));
});
