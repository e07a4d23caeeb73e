// Reads a project's prisma.config file without running it, as provider/internal/prismaconfig does. Running it would need its packages
// and its environment variables at synthesis, and could give another result than the command line gets. One set of cases tests both.
import * as path from "node:path";
import { readText } from "../schema";
import { EXTENSIONS, Program, isFile } from "./program";
import { Fields, UNKNOWN, type Value, defaultExport, member, stringsOf } from "./value";

// In the order in which Prisma tries them. The first two are for projects that also have Prisma 8.
const NAMES = ["prisma7.config", ".config/prisma7", "prisma.config", ".config/prisma", ".config/prisma.config"];

/** One value of a config. A "computed" one is in the file, and a "hidden" one may come from code that was not followed. */
export interface Setting<T> {
  readonly value?: T;
  readonly doubt?: "computed" | "hidden";
}

/** What Prisma would take from a project's folder. All paths are absolute. */
export interface Config {
  readonly root: string;
  readonly file?: string;
  /** It is package.json's prisma.schema where the file names none. */
  readonly schema: Setting<string>;
  readonly migrations: Setting<string>;
  readonly tables: Setting<string[]>;
  readonly enums: Setting<string[]>;
  /** Why nothing is known of the file, if that is so. */
  readonly unreadable?: string;
}

/** Reads the config of the project in an absolute folder. */
export function configIn(root: string): Config {
  return read(root, NAMES.flatMap((name) => EXTENSIONS.map((extension) => path.join(root, name + extension))).find(isFile));
}

/** Reads a config file of any name. It gives nothing for a schema or a folder. */
export function configAt(given: string): Config | undefined {
  const file = path.resolve(given);
  const folder = path.dirname(file);
  const root = path.basename(folder) === ".config" ? path.dirname(folder) : folder;
  return EXTENSIONS.includes(path.extname(file)) && isFile(file) ? read(root, file) : undefined;
}

function read(root: string, file?: string): Config {
  let exported: Value;
  let unreadable: string | undefined;
  let text = "";
  try {
    const program = new Program(root);
    exported = file && defaultExport(program.run(file, (text = program.read(file))));
  } catch (cause) {
    [exported, unreadable] = [UNKNOWN, (cause as Error).message];
  }
  const setting = <T>(key: string, found: Value, value?: T): Setting<T> => {
    const written = (exported instanceof Fields && exported.has(key)) || new RegExp(`\\b${key}["'\\]\\s]*[:=]`).test(text);
    return !found || value ? { value } : { doubt: written ? "computed" : "hidden" };
  };
  const place = (key: string, found: Value): Setting<string> =>
    setting(key, found, found && typeof found === "string" ? path.resolve(path.dirname(file ?? root), found) : undefined);
  const external = (key: string, found = member(member(exported, key), "external")): Setting<string[]> =>
    setting(key, found, stringsOf(found));
  const orm = exported instanceof Fields && exported.has("orm") ? member(exported, "orm") : undefined;
  const schema = orm ? place("contract", contractOf(orm)) : place("schema", member(exported, "schema"));
  const migrations = orm ? member(member(orm, "migrations"), "dir") ?? "migrations" : member(member(exported, "migrations"), "path");
  return {
    root, file, unreadable,
    schema: schema.value || schema.doubt ? schema : { value: packageSchema(root) },
    migrations: place("migrations", migrations),
    tables: external("tables"),
    enums: external("enums"),
  };
}

// The path to push for the orm section of a Prisma 8 config: a schema that has its contract beside it, or the contract.
function contractOf(orm: Value): Value {
  const [output, source] = [member(orm, "output"), member(orm, "contract")];
  if (output) {
    return typeof output === "string" ? path.join(output, "contract.json") : output;
  }
  if (typeof source !== "string") {
    return UNKNOWN;
  }
  const glob = source.search(/[*?{]/);
  if (glob >= 0) {
    return path.join(path.dirname(`${source.slice(0, glob)}_`), "contract.json");
  }
  return source.endsWith(".prisma") ? source : `${source.slice(0, source.length - path.extname(source).length)}.json`;
}

// Prisma 5 and 6 let package.json say where the schema is. One that is absent, or is not JSON, says nothing.
function packageSchema(root: string): string | undefined {
  try {
    const { schema } = JSON.parse(readText(path.join(root, "package.json"))).prisma;
    return schema ? path.resolve(root, schema) : undefined;
  } catch {
    return undefined;
  }
}

/** The error of a synthesis that needs a setting which is in doubt. */
export function refusal(config: Config, setting: string, advice: string): Error {
  const why = config.unreadable ? `cannot be read (${config.unreadable})` : "computes it and only literal values are read";
  return new Error(`Prisma's setting ${setting} is not known, since ${config.file} ${why}: ${advice}`);
}
