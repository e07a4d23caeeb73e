import * as fs from "node:fs";
import * as path from "node:path";
import { INPUTS } from "./inputs.generated";
import type { DatabaseMigrationProps } from "./props";
import { readFiles } from "./schema";

/** The props that say what the database is brought to. They have readers of their own. */
export const SOURCES = ["schemaPath", "schemaText", "migrationsPath"] as const;

/** The other props that name files for the function. */
export const OTHER_PATHS = INPUTS.filter(({ prop, suffix }) => suffix !== undefined && !SOURCES.some((source) => source === prop));

/** What the function gets for one prop. */
export interface Part {
  readonly prop: string;
  /** By their paths in the function's folder. */
  readonly files: [string, string | Buffer][];
  /** The prop's value there. */
  readonly path: string;
}

/** Puts the files of each such prop in a folder that has the prop's name. */
export function readOtherPaths(props: DatabaseMigrationProps): Part[] {
  return OTHER_PATHS.flatMap(({ prop, suffix }) => {
    const given = props[prop];
    if (typeof given !== "string" || given === "") {
      return [];
    }
    const files = under(prop, readFiles(prop, given, suffix ?? "", path.basename(given)));
    return [{ prop, files, path: fs.statSync(given).isDirectory() ? prop : files[0][0] }];
  });
}

/** Moves files into a folder. */
export function under(folder: string, files: Map<string, string | Buffer>): Part["files"] {
  return [...files].map(([name, content]) => [`${folder}/${name}`, content]);
}
