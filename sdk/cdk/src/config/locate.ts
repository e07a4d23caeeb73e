import * as fs from "node:fs";
import * as path from "node:path";
import { hasDatasource, readSchema } from "../schema";
import { type Config, configIn, refusal } from "./config";
import { isFile } from "./program";

const USUAL_PLACES = ["prisma/schema.prisma", "schema.prisma", "prisma/schema"];

/**
 * The config that governs a schema. Prisma looks only in the working folder, but a CDK app often runs in another folder than Prisma does.
 * So it is the nearest that names this schema. Failing that, it is the one in the schema's own package, and then the one in
 * the working folder.
 */
export function configFor(schema: string): Config | undefined {
  const [above, around] = [ancestors(schema).map(configIn), ancestors(process.cwd()).map(configIn)];
  const boundary = above.findIndex(({ root }) => isFile(path.join(root, "package.json")));
  const own = above.filter((config, i) => boundary < 0 || i <= boundary || config.schema.doubt);
  return [...[...above, ...around].filter((config) => names(config, schema)), ...own, around[0]].find((config) => config.file);
}

/** The config in or above the working folder. */
export function nearestConfig(): Config | undefined {
  return ancestors(process.cwd()).map(configIn).find((config) => config.file);
}

/** The wider schema of which a path is only a part, according to a config or a package.json. */
export function enclosing(schema: string): string | undefined {
  return [...ancestors(schema), ...ancestors(process.cwd())].map((root) => configIn(root).schema.value)
    .find((folder) => folder && folder !== schema && within(folder, schema));
}

/** The project's schema: the one that it names, or else the one in a usual place. */
export function schemaPathOf(config: Config): string {
  if (config.schema.doubt) {
    throw refusal(config, "schema", "give the schema's own path as schemaPath");
  }
  const places = USUAL_PLACES.map((place) => path.join(config.root, place));
  return config.schema.value ?? places.find((place) => fs.existsSync(place)) ?? places[0];
}

/** The project's migrations folder: the one that it names, or else the one beside its schema. */
export function migrationsPathOf(config: Config): string {
  const { root, migrations, schema } = config;
  if (migrations.value) {
    return migrations.value;
  }
  if (migrations.doubt || schema.doubt) {
    throw refusal(config, migrations.doubt ? "migrations.path" : "schema", "give the folder's own path as migrationsPath");
  }
  const usual = path.join(root, "prisma");
  // Prisma puts them beside the file with the datasource. Before 6.6, it put them beside a folder of schema files.
  const homes = schema.value
    ? [datasourceFolder(schema.value), path.dirname(schema.value), usual]
    : [usual, path.join(usual, "schema"), ...(isFile(path.join(root, "schema.prisma")) ? [root] : [])];
  const places = homes.map((home) => path.join(home, "migrations"));
  return places.find((place) => fs.existsSync(place)) ?? places[0];
}

function datasourceFolder(schema: string): string {
  if (isFile(schema)) {
    return path.dirname(schema);
  }
  const [name] = [...readSchema(schema)].find(([, text]) => hasDatasource(text)) ?? ["."];
  return path.join(schema, path.dirname(name));
}

function names({ root, schema: { value } }: Config, schema: string): boolean {
  if (value) {
    return within(value, schema) || within(schema, value);
  }
  return within(path.join(root, "prisma"), schema) || schema === path.join(root, "schema.prisma");
}

/** Whether a path is the folder, or is below it. */
export function within(folder: string, below: string): boolean {
  return ancestors(below).includes(folder);
}

function ancestors(start: string): string[] {
  return path.dirname(start) === start ? [start] : [start, ...ancestors(path.dirname(start))];
}
