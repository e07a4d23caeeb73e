import * as fs from "node:fs";
import * as path from "node:path";
import { parse } from "@babel/parser";
import { readText } from "../schema";
import { Module } from "./module";
import { Reference, UNKNOWN, type Value } from "./value";

/** In the order in which Prisma tries them. */
export const EXTENSIONS = [".js", ".ts", ".mjs", ".cjs", ".mts", ".cts"];
const MAX_SIZE = 64 << 10;
const MAX_READ = 1 << 20;
// A few lines can double a value many times.
const MAX_COPIED = 4 * MAX_READ;

export function isFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}

/** A config file, and the files that it imports. */
export class Program {
  private readonly modules = new Map<string, Value>();
  private room = MAX_READ;
  private copied = 0;

  public constructor(public readonly root: string) {}

  /** Counts what has been built, and says whether more may be. */
  public affords(size: number): boolean {
    return (this.copied += size) <= MAX_COPIED;
  }

  public read(file: string): string {
    const { size } = fs.statSync(file);
    if (size > Math.min(this.room, MAX_SIZE)) {
      throw new Error(`it is larger than the limit of ${MAX_SIZE >> 10} KiB`);
    }
    this.room -= size;
    return readText(file);
  }

  /** Returns a file's exports. */
  public run(file: string, text: string): Value {
    this.modules.set(file, UNKNOWN);
    let statements;
    try {
      statements = parse(file.endsWith(".json") ? `module.exports = ${text}` : text, {
        sourceType: "unambiguous", allowAwaitOutsideFunction: true, plugins: ["typescript", "deprecatedImportAssert"],
      }).program.body;
    } catch (cause) {
      // The parser's own message is dropped, since it may quote a password.
      const line = (cause as { loc?: { line: number } }).loc?.line;
      throw new Error(line ? `line ${line} has a syntax error` : "its syntax is not understood");
    }
    this.modules.set(file, new Module(this, file).run(statements));
    return this.modules.get(file);
  }

  /** Follows an import of the project's own file. Of a package, only the name is known. */
  public require(from: string, name: string): Value {
    if (!name.startsWith(".")) {
      return new Reference(name.replace(/^node:|\/posix$/g, ""));
    }
    const named = path.join(path.dirname(from), name);
    // TypeScript imports a.ts as "./a.js".
    const stems = [named, named.slice(0, named.length - path.extname(named).length), path.join(named, "index")];
    const file = [named, `${named}.json`, ...stems.flatMap((stem) => EXTENSIONS.map((extension) => stem + extension))].find(isFile);
    try {
      return file === undefined ? UNKNOWN : this.modules.has(file) ? this.modules.get(file) : this.run(file, this.read(file));
    } catch {
      return UNKNOWN;
    }
  }
}
