// The real Prisma CLI, offline, on the PostgreSQL database in $DATABASE_URL: node cli.js db push --schema PATH
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const neverRun = "/usr/bin/false";
Object.assign(process.env, {
  CHECKPOINT_DISABLE: "1",
  PRISMA_HIDE_UPDATE_MESSAGE: "1",
  // The CLI downloads each native engine that it is not given a path for.
  PRISMA_SCHEMA_ENGINE_BINARY: neverRun,
  PRISMA_QUERY_ENGINE_LIBRARY: neverRun,
  // Only --version uses the query engine, and fails unless it gets an answer.
  PRISMA_CLI_QUERY_ENGINE_TYPE: "binary",
  PRISMA_QUERY_ENGINE_BINARY: "/usr/bin/true",
});

const require = createRequire(import.meta.url);
const prisma = require.resolve("prisma/build/index.js");
process.argv[1] = prisma;
process.argv.push("--config", fileURLToPath(new URL("prisma.config.js", import.meta.url)));

// The CLI runs only as the main module.
require("node:module").runMain(prisma);
