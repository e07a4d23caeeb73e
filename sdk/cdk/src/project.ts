import * as fs from "node:fs";
import * as path from "node:path";
import { type Config, configAt, refusal } from "./config/config";
import { configFor, enclosing, migrationsPathOf, nearestConfig, schemaPathOf, within } from "./config/locate";
import { isFile } from "./config/program";
import { contractText, readContract } from "./contract";
import { type Part, under } from "./paths";
import type { DatabaseMigrationProps } from "./props";
import { hasDatasource, readSchema, readText, schemaText } from "./schema";
import { readMigrations, splitRef } from "./scripts";

// A schema may lie at the top of a whole disk.
const MAX_SEARCHED = 20_000;

/** Reads the migrations, and the schema with what the project around it says that a push must keep. */
export function readProject(props: DatabaseMigrationProps): Part[] {
  const parts = (props.schemaPath ?? props.schemaText) === undefined ? [] : [schemaPart(props)];
  if (props.migrationsPath !== undefined) {
    const config = configAt(props.migrationsPath);
    const [folder, ref] = splitRef(config ? migrationsPathOf(config) : props.migrationsPath);
    const files = under("migrations", readMigrations(folder, props.migrationsFormat));
    parts.push({ prop: "migrationsPath", path: path.posix.join("migrations", ref), files });
  }
  return parts;
}

function schemaPart(props: DatabaseMigrationProps): Part {
  if (props.schemaPath === undefined) {
    const text = schemaText(props.schemaText ?? "");
    const contract = contractText(text);
    if (contract) {
      return contractPart(contract);
    }
    const files = filled(new Map([["schema.prisma", text]]));
    return { prop: "schemaPath", path: "schema", files: [...under("schema", files), ...externals(nearestConfig(), props)] };
  }
  const given = configAt(props.schemaPath);
  const schema = given ? schemaPathOf(given) : path.resolve(props.schemaPath);
  const contract = readContract(schema);
  if (contract) {
    return contractPart(contract);
  }
  const files = filled(readSchema(schema));
  const config = given ?? configFor(schema);
  const unread = fragments(schema);
  if (unread.size === 0) {
    return { prop: "schemaPath", path: "schema", files: [...under("schema", files), ...externals(config, props)] };
  }
  // The function is shown that it has only a part of the schema, and so drops nothing that the rest declares.
  const parts = [...under("schema/read", files), ...under("schema/unread", unread)];
  return { prop: "schemaPath", path: "schema/read", files: [...parts, ...externals(config, props, "schema")] };
}

// A contract says itself what is external, and is always whole.
function contractPart(files: Map<string, string>): Part {
  return { prop: "schemaPath", path: "schema", files: under("schema", filled(files)) };
}

function filled(files: Map<string, string>): Map<string, string> {
  if ([...files.values()].every((text) => text.trim() === "")) {
    throw new Error("the schema is empty");
  }
  return files;
}

// The user's own config may hold a password, so the function gets one that has only these settings. Without any, it gets none.
function externals(config: Config | undefined, props: DatabaseMigrationProps, schema?: string): Part["files"] {
  const settings = schema ? [`schema: "${schema}"`] : [];
  const hidden = [config?.tables.doubt, config?.enums.doubt].includes("hidden");
  for (const [key, option] of [["tables", "ignoreTables"], ["enums", "ignoreEnums"]] as const) {
    const { value, doubt } = config?.[key] ?? {};
    if (config && doubt === "computed" && !props[option]?.length) {
      throw refusal(config, `${key}.external`, `write the names there as strings, or give them in ${option}`);
    }
    if (doubt === "computed" || value?.length) {
      settings.push(`${key}: { external: ${value ? JSON.stringify([...value].sort()) : "computed"} }`);
    } else if (hidden && !doubt) {
      settings.push(`${key}: {}`);
    }
  }
  const fields = hidden ? ["...computed", ...settings] : settings;
  return fields.length > 0 ? [["prisma.config.mjs", `export default { ${fields.join(", ")} };\n`]] : [];
}

// These are the .prisma files around a path that names only part of a folder. A file with a datasource is another schema, and so is
// the subfolder that holds one.
function fragments(schema: string): Map<string, string> {
  const root = enclosing(schema) ?? (isFile(schema) ? path.dirname(schema) : undefined);
  const found = new Map<string, string>();
  let searched = 0;
  for (const queue = root ? [root] : []; root && queue.length > 0 && searched < MAX_SEARCHED;) {
    const folder = queue.shift() ?? root;
    const names = orNothing(() => fs.readdirSync(folder).sort()) ?? [];
    searched += names.length;
    const entries = names.filter((name) => name !== "node_modules" && !name.startsWith(".")).map((name) => path.join(folder, name))
      .filter((entry) => !within(schema, entry));
    const texts = entries.filter((entry) => entry.endsWith(".prisma") && isFile(entry)).map((file) =>
      [file, orNothing(() => readText(file)) ?? ""]);
    if (folder === root || !(names.includes("package.json") || texts.some(([, text]) => hasDatasource(text)))) {
      texts.filter(([, text]) => !hasDatasource(text) && /^[ \t]*(model|enum)\s/m.test(text))
        .forEach(([file, text]) => found.set(path.relative(root, file).split(path.sep).join("/"), text));
      queue.push(...entries.filter((entry) => orNothing(() => fs.statSync(entry).isDirectory())));
    }
  }
  return found;
}

// What cannot be read there is no reason to fail a push of the files that were named.
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
