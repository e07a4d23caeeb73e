/** What is known of a JavaScript value. `undefined` also stands for null. */
export type Value = undefined | string | Unknown | Reference | FileUrl | List | Fields;

export interface Unknown {
  readonly unknown: true;
}
export const UNKNOWN: Unknown = { unknown: true };

/** Something in a package or among the globals, by its dotted name, such as "path.join". */
export class Reference {
  public constructor(public readonly name: string) {}
}

/** A file: URL, as its path. */
export class FileUrl {
  public constructor(public readonly path: string) {}
}

export class List {
  /** Whether code that was not followed could have changed it. */
  public escaped = false;
  public constructor(public items: Value[] = []) {}
}

/** An object. */
export class Fields extends Map<string, Value> {
  /** Whether it may have other fields. */
  public open = false;
  public escaped = false;

  public assign(key: string, value: Value): void {
    this.set(key, this.escaped ? escape(value) : value);
  }

  /** Copies the fields of another value, as `{...from}` does. */
  public spread(from: Value): void {
    if (from !== undefined && (!(from instanceof Fields) || from.open)) {
      this.open = true;
      this.forEach((_, key) => this.set(key, UNKNOWN));
    }
    if (from instanceof Fields) {
      from.forEach((value, key) => this.assign(key, value));
    }
  }
}

export function member(of: Value, key: string): Value {
  if (of instanceof Fields && (of.has(key) || !of.open)) {
    return of.get(key);
  }
  if (of instanceof Reference) {
    return key === "default" || key === "posix" ? of : new Reference(`${of.name}.${key}`);
  }
  if (of instanceof FileUrl && key === "pathname") {
    return of.path;
  }
  return of === undefined ? undefined : UNKNOWN;
}

/** That of an ES module, or all of a CommonJS module's exports. */
export function defaultExport(exports: Value): Value {
  return exports instanceof Fields && exports.has("default") ? exports.get("default") : exports;
}

/** Forgets what an object or a list holds, wherever else it is used. An object keeps its keys, which show what the file sets. */
export function escape(value: Value): Value {
  if (value instanceof List) {
    value.escaped = true;
    value.items.splice(0).forEach(escape);
  } else if (value instanceof Fields && !value.escaped) {
    value.open = value.escaped = true;
    value.forEach((field, key) => value.set(key, escape(field)));
  }
  return UNKNOWN;
}

/** What holds of a value that is one of the two. So `...(url ? { datasource } : {})` leaves the other settings known. */
export function either(a: Value, b: Value): Value {
  if (a === b) {
    return a;
  }
  if ([a, b].some((side) => side !== undefined && !(side instanceof Fields))) {
    escape(a);
    return escape(b);
  }
  const merged = new Fields();
  for (const [one, other] of [[a, b], [b, a]]) {
    if (one instanceof Fields) {
      merged.open ||= one.open;
      one.forEach((field, key) => merged.set(key, member(other, key) === field ? field : escape(field)));
    }
  }
  return merged;
}

/** The items of a list, if all are known strings. */
export function stringsOf(value: Value): string[] | undefined {
  return value instanceof List && !value.escaped && value.items.every((item) => typeof item === "string") ? value.items : undefined;
}

/** What it costs to copy a value. */
export function size(value: Value): number {
  return typeof value === "string" ? value.length : value instanceof List ? value.items.length : value instanceof Fields ? value.size : 0;
}
