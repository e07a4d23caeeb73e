import * as path from "node:path";
import type { Node, ObjectExpression } from "@babel/types";
import type { Module } from "./module";
import { Fields, FileUrl, List, Reference, UNKNOWN, type Value, either, escape, member, size, stringsOf } from "./value";

export function evaluate(module: Module, node: Node): Value {
  const value = valueOf(module, node);
  return module.program.affords(size(value)) ? value : escape(value);
}

/** A property's name, if it is known. */
export function keyOf(module: Module, node: Node, computed = false): string | undefined {
  if (!computed && (node.type === "Identifier" || node.type === "NumericLiteral")) {
    return node.type === "Identifier" ? node.name : `${node.value}`;
  }
  const key = evaluate(module, node);
  return typeof key === "string" ? key : undefined;
}

function valueOf(module: Module, node: Node): Value {
  const value = (child: Node): Value => evaluate(module, child);
  const concatenate = (parts: Value[]): Value =>
    parts.every((part) => typeof part === "string" && module.program.affords(part.length)) ? parts.join("") : UNKNOWN;
  switch (node.type) {
    case "StringLiteral":
      return node.value;
    case "NullLiteral":
      return undefined;
    case "TemplateLiteral":
      return concatenate(node.quasis.flatMap((text, i) => [text.value.cooked, text.tail ? "" : value(node.expressions[i])]));
    case "Identifier":
      return module.lookUp(node.name);
    case "Import":
      return new Reference("require");
    case "MetaProperty":
      return Object.assign(new Fields([["url", new FileUrl(module.file)], ["filename", module.file],
        ["dirname", path.dirname(module.file)]]), { open: true });
    case "TSAsExpression": case "TSSatisfiesExpression": case "TSNonNullExpression": case "TSTypeAssertion":
      return value(node.expression);
    case "AwaitExpression":
      return value(node.argument);
    case "ArrayExpression":
      return list(module, node.elements);
    case "ObjectExpression":
      return object(module, node);
    case "MemberExpression": case "OptionalMemberExpression": {
      const [owner, key] = [value(node.object), keyOf(module, node.property, node.computed)];
      return key === undefined ? escape(owner) : member(owner, key);
    }
    case "ConditionalExpression":
      value(node.test);
      return either(value(node.consequent), value(node.alternate));
    case "LogicalExpression": {
      // A false left side is spread as undefined is.
      const left = value(node.left);
      return either(node.operator === "&&" ? undefined : left, value(node.right));
    }
    case "BinaryExpression": {
      const sum = concatenate([value(node.left), value(node.right)]);
      return node.operator === "+" ? sum : UNKNOWN;
    }
    case "UnaryExpression":
      if (node.operator === "delete") {
        return module.skip(node);
      }
      value(node.argument);
      return node.operator === "void" ? undefined : UNKNOWN;
    case "CallExpression": case "OptionalCallExpression": case "NewExpression":
      return call(module, node.callee, node.arguments);
    default:
      return module.skip(node);
  }
}

function list(module: Module, elements: (Node | null)[]): List {
  return new List(elements.flatMap((element): Value[] => {
    if (element?.type !== "SpreadElement") {
      return [element ? evaluate(module, element) : UNKNOWN];
    }
    const inner = evaluate(module, element.argument);
    return inner instanceof List && !inner.escaped ? inner.items : [UNKNOWN];
  }));
}

function object(module: Module, node: ObjectExpression): Fields {
  const built = new Fields();
  for (const property of node.properties) {
    if (property.type === "SpreadElement") {
      built.spread(evaluate(module, property.argument));
      continue;
    }
    const key = keyOf(module, property.key, property.computed);
    const value = evaluate(module, property.type === "ObjectMethod" ? property : property.value);
    if (key === undefined) {
      built.spread(escape(value));
    } else {
      built.set(key, value);
    }
  }
  return built;
}

// Only the few functions whose result depends on their arguments alone are followed. Any other may change what it is given.
function call(module: Module, callee: Node, given: Node[]): Value {
  const isMethod = callee.type === "MemberExpression" || callee.type === "OptionalMemberExpression";
  const receiver = isMethod ? evaluate(module, callee.object) : undefined;
  const target = isMethod ? member(receiver, keyOf(module, callee.property, callee.computed) ?? "") : evaluate(module, callee);
  const values = list(module, given);
  const result = target instanceof Reference ? apply(module, target.name, values) : UNKNOWN;
  return result === UNKNOWN ? escape(new List([receiver, values])) : result;
}

function apply(module: Module, name: string, values: List): Value {
  const [first, second] = values.items;
  switch (name) {
    case "prisma/config.defineConfig": case "@prisma/config.defineConfig": case "Object.freeze":
      return first;
    case "prisma/config.definePrismaConfig": case "@prisma/cli-engine.definePrismaConfig": case "@prisma/orm-postgres/config.defineConfig":
      return first;
    case "@prisma/orm-postgres/config.prisma7Schema":
      return typeof first === "string" ? path.join(path.dirname(first), "contract.json") : UNKNOWN;
    case "console.log": case "console.info": case "console.warn": case "console.error": case "console.debug":
      return undefined;
    case "process.cwd":
      // Prisma finds the config only when it runs in the project's folder.
      return module.program.root;
    case "url.fileURLToPath":
      return first instanceof FileUrl ? first.path : UNKNOWN;
    case "URL": case "url.URL":
      return first && typeof first === "string" && second instanceof FileUrl && second.path === module.file
        ? new FileUrl(path.resolve(path.dirname(module.file), first))
        : UNKNOWN;
  }
  const paths = stringsOf(values);
  switch (paths?.length && name) {
    case "require":
      return module.program.require(module.file, paths![0]);
    case "path.join": case "path.normalize":
      return path.join(...paths!);
    case "path.dirname":
      return path.dirname(paths![0]);
    case "path.resolve":
      return path.resolve(module.program.root, ...paths!);
    default:
      return UNKNOWN;
  }
}
