// Finds a Prisma 8 contract, as provider/internal/source/contract.go does.
import * as fs from "node:fs";
import * as path from "node:path";
import { isFile } from "./config/program";
import { hasDatasource, readSchema, readText } from "./schema";

const NAME = "contract.json";
const EMIT = "run `prisma contract emit`";
// How far apart a checkout or a copy may write two files of one folder.
const CHECKOUT_MS = 1000;

/** Gives the files to bundle if the path leads to a contract. Its schema goes along, so that the function can compare the two. */
export function readContract(schema: string): Map<string, string> | undefined {
  if (schema.endsWith(".json") && isFile(schema)) {
    return new Map([[NAME, readText(schema)]]);
  }
  const single = isFile(schema);
  const emitted = (single ? [schema.replace(/\.prisma$/, ".json"), path.join(path.dirname(schema), NAME)] : [path.join(schema, NAME)])
    .find((file) => file !== schema && isFile(file));
  const bare = emitted && !single && !fs.readdirSync(schema, { recursive: true }).some((name) => String(name).endsWith(".prisma"));
  const sources = bare ? new Map<string, string>() : readSchema(schema);
  const texts = [...sources.values()];
  if (!texts.some((text) => /^\s*\/\/\s*use\s+prisma-(8|next)\b/.test(text)) && (!emitted || texts.some(hasDatasource))) {
    return undefined;
  }
  if (!emitted) {
    throw new Error(`schemaPath: ${schema} is a Prisma 8 schema, and has no ${NAME} beside it: ${EMIT}`);
  }
  for (const file of [...sources.keys()].map((name) => (single ? schema : path.join(schema, name)))) {
    if (fs.statSync(file).mtimeMs - fs.statSync(emitted).mtimeMs > CHECKOUT_MS) {
      throw new Error(`schemaPath: ${emitted} is out of date, since ${file} was saved later: ${EMIT}`);
    }
  }
  return new Map([...sources, [NAME, readText(emitted)]]);
}

/** Gives the file to bundle if a schema's text is that of a contract. */
export function contractText(text: string): Map<string, string> | undefined {
  return text.trimStart().startsWith("{") ? new Map([[NAME, text]]) : undefined;
}
