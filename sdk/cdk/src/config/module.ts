import * as path from "node:path";
import { type ExportNamedDeclaration, type ImportDeclaration, type Node, VISITOR_KEYS, type VariableDeclaration } from "@babel/types";
import { evaluate, keyOf } from "./expression";
import type { Program } from "./program";
import { Fields, Reference, UNKNOWN, type Value, defaultExport, escape, member } from "./value";

/** One file's top level, while it is being followed. */
export class Module {
  private readonly commonJs = new Fields([["exports", new Fields()]]);
  private readonly variables: Map<string, Value>;
  private readonly reassignable = new Set<string>();
  /** The variables that appear in code which is not followed. */
  private readonly mentioned = new Set<string>();
  private readonly exports = new Fields();
  /** The variable behind each exported name, which is looked up at the end. */
  private readonly exported = new Map<string, string>();

  public constructor(public readonly program: Program, public readonly file: string) {
    this.variables = new Map<string, Value>([
      ["module", this.commonJs], ["exports", this.commonJs.get("exports")], ["__filename", file], ["__dirname", path.dirname(file)],
      ["undefined", undefined],
    ]);
  }

  public run(statements: Node[]): Value {
    // Functions and imports are hoisted.
    const hoisted = (statement: Node): boolean => statement.type === "FunctionDeclaration" || statement.type === "ImportDeclaration";
    for (const statement of [...statements.filter(hoisted), ...statements.filter((other) => !hoisted(other))]) {
      this.statement(statement);
    }
    this.exported.forEach((variable, name) => this.exports.set(name, this.lookUp(variable)));
    return this.exports.size > 0 || this.exports.open ? this.exports : member(this.commonJs, "exports");
  }

  public lookUp(name: string): Value {
    return this.variables.has(name) ? this.variables.get(name) : new Reference(name);
  }

  /** Passes over code without following it. It could change any variable that it mentions, now or later. */
  public skip(node?: Node | null): Value {
    if (node?.type === "Identifier") {
      this.mention(node.name);
    } else if (node && !/^TS(Type(Alias|Annotation|Parameter|Reference|Query|Literal)|Interface)/.test(node.type)) {
      const named = "computed" in node && !node.computed;
      for (const key of VISITOR_KEYS[node.type].filter((child) => !named || (child !== "key" && child !== "property"))) {
        [(node as unknown as Record<string, Node | Node[]>)[key]].flat().forEach((child) => this.skip(child));
      }
    }
    return UNKNOWN;
  }

  private statement(node: Node): unknown {
    switch (node.type) {
      case "VariableDeclaration":
        return this.declare(node);
      case "ImportDeclaration":
        return this.bindImports(node);
      case "TSImportEqualsDeclaration":
        return node.moduleReference.type === "TSExternalModuleReference" &&
          this.bind(node.id.name, this.require(node.moduleReference.expression.value));
      case "ExportDefaultDeclaration":
        return this.exports.set("default", evaluate(this, node.declaration));
      case "TSExportAssignment":
        return this.commonJs.assign("exports", evaluate(this, node.expression));
      case "ExportNamedDeclaration":
        return node.exportKind !== "type" && this.exportNames(node);
      case "ExportAllDeclaration":
        return node.exportKind !== "type" && this.exportAll(this.require(node.source.value));
      case "IfStatement":
        return [evaluate(this, node.test), this.skip(node.consequent), this.skip(node.alternate)];
      case "ExpressionStatement":
        return node.expression.type === "AssignmentExpression" && node.expression.operator === "="
          ? this.assign(node.expression.left, evaluate(this, node.expression.right))
          : evaluate(this, node.expression);
      default:
        return this.skip(node);
    }
  }

  private declare(declaration: VariableDeclaration): string[] {
    const destructure = (pattern: Node, value: Value): string[] => {
      switch (pattern.type) {
        case "Identifier":
          if (declaration.kind !== "const") {
            this.reassignable.add(pattern.name);
          }
          this.bind(pattern.name, value);
          return [pattern.name];
        case "AssignmentPattern":
          return destructure(pattern.left, value ?? evaluate(this, pattern.right));
        case "ObjectPattern":
          return pattern.properties.flatMap((property) => {
            const key = property.type === "RestElement" ? undefined : keyOf(this, property.key, property.computed);
            const part = key === undefined ? escape(value) : member(value, key);
            return destructure(property.type === "RestElement" ? property.argument : property.value, part);
          });
        default:
          escape(value);
          return [];
      }
    };
    const declared = declaration.declare ? [] : declaration.declarations;
    return declared.flatMap(({ id, init }) => destructure(id, init ? evaluate(this, init) : undefined));
  }

  private bind(name: string, value: Value): void {
    this.variables.set(name, value);
    if (this.mentioned.has(name)) {
      this.mention(name);
    }
  }

  private mention(name: string): void {
    this.mentioned.add(name);
    escape(this.variables.get(name));
    if (this.reassignable.has(name)) {
      this.variables.set(name, UNKNOWN);
    }
  }

  private assign(target: Node, value: Value): unknown {
    if (target.type === "Identifier") {
      return this.bind(target.name, value);
    }
    if (target.type === "MemberExpression" && !target.computed && target.property.type === "Identifier") {
      const owner = evaluate(this, target.object);
      if (owner instanceof Fields) {
        return owner.assign(target.property.name, value);
      }
    }
    return [this.skip(target), escape(value)];
  }

  private require(name: string): Value {
    return this.program.require(this.file, name);
  }

  private bindImports({ source, specifiers }: ImportDeclaration): void {
    const from = this.require(source.value);
    for (const specifier of specifiers) {
      const unnamed = specifier.type === "ImportDefaultSpecifier" ? "default" : undefined;
      const name = specifier.type === "ImportSpecifier" ? keyOf(this, specifier.imported) : unnamed;
      this.bind(specifier.local.name, imported(from, name));
    }
  }

  private exportNames({ declaration, source, specifiers }: ExportNamedDeclaration): void {
    if (declaration?.type === "VariableDeclaration") {
      this.declare(declaration).forEach((name) => this.exported.set(name, name));
    } else {
      this.skip(declaration);
    }
    for (const specifier of specifiers) {
      const name = keyOf(this, specifier.exported) ?? "";
      const local = specifier.type === "ExportSpecifier" ? specifier.local.name : undefined;
      if (source) {
        this.exports.set(name, imported(this.require(source.value), local));
      } else {
        this.exported.set(name, local ?? name);
      }
    }
  }

  private exportAll(from: Value): void {
    this.exports.open ||= !(from instanceof Fields) || from.open;
    for (const [name, value] of from instanceof Fields ? from : []) {
      if (name !== "default" && !this.exports.has(name)) {
        this.exports.set(name, value);
      }
    }
  }
}

/** One export by its name, or without a name all of them. */
function imported(from: Value, name?: string): Value {
  return name === undefined ? from : name === "default" ? defaultExport(from) : member(from, name);
}
