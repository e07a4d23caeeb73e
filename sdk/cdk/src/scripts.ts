import * as fs from "node:fs";
import * as path from "node:path";

// The function decides which tool a folder is for. It gets all that any of them reads, and the bare names of migrations in code.
const READ = /\.sql|\.(up|down)\.[^/]+$|^meta\/_journal\.json$|^flyway\.(conf|toml)$/i;
const NAMED = /\.(go|java|class|kt|groovy|scala)$|^flyway\.(conf|toml)$/;
const OPERATIONS = /^([^/]+\/){1,2}ops\.json$/;
const GRAPH = /^[^/]+\/([^/]+\/(migration|ops)|refs\/.+)\.json$|^snapshots\/[^/]+\/contract\.json$/;
const MAX_DEPTH = 16;

/** Reads a migrations folder, by the names within it. Scripts keep their bytes, since the history holds their checksums. */
export function readMigrations(folder: string, format?: string): Map<string, Buffer> {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`migrationsPath: there is no folder at ${path.resolve(folder)}`);
  }
  const names = list(folder, "");
  if (format === "prisma8" || !format && names.some((name) => OPERATIONS.test(name))) {
    return readGraph(folder, names, format === undefined);
  }
  const inFolders = format === "prisma" || (!format || format === "drizzle") && !names.includes("meta/_journal.json") &&
    (names.some((name) => /^[^/]+\/migration\.sql$/.test(name)) || !names.some((name) => READ.test(name)));
  const files = inFolders ? readFolders(folder, names) : new Map(names.filter((name) => READ.test(name) || NAMED.test(name))
    .map((name) => [name, NAMED.test(name) ? Buffer.alloc(0) : fs.readFileSync(path.join(folder, name))]));
  if (![...files.keys()].some((name) => READ.test(name))) {
    throw new Error(`migrationsPath: the folder ${path.resolve(folder)} holds no migration`);
  }
  return files;
}

/** Takes the path of a ref in a Prisma 8 folder apart, into the folder and the name within it. For any other path, that name is empty. */
export function splitRef(given: string): [folder: string, ref: string] {
  const [, folder, ref] = /^(.*)\/(app\/refs\/.+\.json)$/.exec(path.resolve(given).split(path.sep).join("/")) ?? [];
  if (ref && !fs.statSync(given, { throwIfNoEntry: false })?.isFile()) {
    throw new Error(`migrationsPath: there is no ref at ${path.resolve(given)}`);
  }
  return ref ? [folder, ref] : [given, ""];
}

// This is Prisma 8's layout. A migration's source is needed only where it has no operations, to tell whether it is unfinished.
function readGraph(folder: string, names: string[], guessed: boolean): Map<string, Buffer> {
  const files = new Map(names.filter((name) => GRAPH.test(name)).map((name) => [name, fs.readFileSync(path.join(folder, name))]));
  const operations = [...files].filter(([name]) => OPERATIONS.test(name));
  if (operations.length === 0) {
    throw new Error(`migrationsPath: the folder ${path.resolve(folder)} holds no migration at app/NAME/ops.json`);
  }
  if (guessed && names.some((name) => /^[^/]+\/migration\.sql$/.test(name))) {
    throw new Error(`migrationsPath: the folder ${path.resolve(folder)} has migrations of two versions of Prisma: set migrationsFormat`);
  }
  const sources = operations.filter(([, text]) => !text.includes("{")).map(([name]) => name.replace(/ops\.json$/, "migration.ts"));
  sources.filter((name) => names.includes(name)).forEach((name) => files.set(name, fs.readFileSync(path.join(folder, name))));
  return files;
}

function list(root: string, folder: string, depth = MAX_DEPTH): string[] {
  const entries = fs.readdirSync(path.join(root, folder)).filter((name) => !name.startsWith(".") && name !== "node_modules").sort();
  return entries.map((name) => path.posix.join(folder, name)).flatMap((name) => {
    if (!fs.statSync(path.join(root, name), { throwIfNoEntry: false })?.isDirectory()) {
      return [name];
    }
    return depth > 0 ? list(root, name, depth - 1) : [];
  });
}

// This is the layout of Prisma and of Drizzle 1.0. A snapshot is large, and only its name is needed, to tell the two apart.
function readFolders(folder: string, all: string[]): Map<string, Buffer> {
  const entries = fs.readdirSync(folder).sort();
  const scripts = entries.filter((name) => isMigration(path.join(folder, name))).map((name) => `${name}/migration.sql`);
  const lock = entries.filter((name) => name === "migration_lock.toml");
  const files = new Map([...lock, ...scripts].map((name) => [name, fs.readFileSync(path.join(folder, name))]));
  const snapshot = all.find((name) => /^[^/]+\/snapshot\.json$/.test(name));
  return snapshot && lock.length === 0 ? files.set(snapshot, Buffer.alloc(0)) : files;
}

// Editors and operating systems leave hidden folders and links behind. Any other folder without a script has lost it.
function isMigration(entry: string): boolean {
  const script = path.join(entry, "migration.sql");
  if (fs.existsSync(script)) {
    return true;
  }
  if (!path.basename(entry).startsWith(".") && fs.statSync(entry).isDirectory()) {
    throw new Error(`migrationsPath: there is no migration file at ${path.resolve(script)}: restore it, or delete its folder`);
  }
  return false;
}
