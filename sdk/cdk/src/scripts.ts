import * as fs from "node:fs";
import * as path from "node:path";

/** Reads a migrations folder, by the names within it. Scripts keep their bytes, since the history holds their checksums. */
export function readMigrations(folder: string): Map<string, Buffer> {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`migrationsPath: there is no folder at ${path.resolve(folder)}`);
  }
  const entries = fs.readdirSync(folder).sort();
  const scripts = entries.filter((name) => isMigration(path.join(folder, name))).map((name) => `${name}/migration.sql`);
  if (scripts.length === 0) {
    throw new Error(`migrationsPath: the folder ${path.resolve(folder)} holds no migration`);
  }
  const names = [...entries.filter((name) => name === "migration_lock.toml"), ...scripts];
  return new Map(names.map((name) => [name, fs.readFileSync(path.join(folder, name))]));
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
