// Package prismaconfig reads what a project's prisma.config file says of its schema, its migrations and its external tables.
//
// The file is a program, and is never run: a deployment may have no Node.js, and none of the variables that the file asks for. Its
// top level is followed as far as it consists of literals, constants, spreads, relative imports and Node's path functions. Every other
// value is unknown, and so is any object that other code could have changed. So a value that is read is the one that Prisma sees.
//
// The CDK construct has the same reader in TypeScript, for synthesis. Both are held to testdata/forms.txtar.
package prismaconfig
