package input

// These inputs say what the database is brought to, and what may be done on the way.
var (
	SchemaPath = declare(Input{
		Name: "schemaPath", Type: String, Content: &Content{Suffix: ".prisma"}, Local: true, Engines: schemaEngines,
		Description: "A `.prisma` file, a folder of them, or the `prisma.config.ts` that names one, relative to the program's folder. " +
			"For Prisma 8, it is `contract.json`, or the schema beside it. " +
			"Editing the content is a change, unless `ignoreChanges` names `schemaHash`; " +
			"any other update still pushes the current content. " +
			"Moving it is a change only with a relative `file:` URL, which starts there. " +
			"With `migrationsPath`, it is what the migrations should arrive at: it is compared with the database, and never pushed.",
		Flag: Flag{
			Placeholder: "PATH", Commands: changeCommands,
			Help: "A .prisma file or folder, or Prisma's config. Default: as in Prisma. With migrations, it is only compared.",
		},
		PropDoc: "A `.prisma` file, a folder of them, or the `prisma.config.ts` that names one. " +
			"A relative path starts where the CDK app runs.",
	})
	// SchemaText is secret because a datasource block, or a comment, may hold a literal URL.
	SchemaText = declare(Input{
		Name: "schemaText", Type: String, Secrecy: HoldsSecret, Local: true, Engines: schemaEngines,
		Description: "The Prisma schema itself. It is stored as a secret, as it may hold a URL.",
		Flag:        Flag{Placeholder: "TEXT", Commands: pushCommands, Help: "The schema itself."},
		PropDoc:     "The schema itself.",
	})
	MigrationsPath = declare(Input{
		Name: "migrationsPath", Type: String, Content: &Content{Suffix: ".sql"},
		Description: "A migrations folder of Prisma, Drizzle, Flyway, golang-migrate, goose or dbmate, to deploy as that tool does. " +
			"It may also be the `prisma.config.ts` that names one. " +
			"The scripts run as they are. What they would lose is a warning, unless `guardScripts` is set.",
		Flag: Flag{
			Placeholder: "DIR", Commands: folderCommands,
			Help: "A migrations folder, or Prisma's config. Default, except for plan: as in Prisma.",
		},
	})
	Baseline = declare(Input{
		Name: "baseline", Type: String, Engines: DeployEngine,
		Description: "With `migrationsPath`: if the database has tables but no history, record the migrations up to this one as applied. " +
			"An empty database runs them all.",
		Flag: Flag{
			Placeholder: "NAME", Help: "If the database has tables but no history, record the migrations up to this one as applied.",
		},
	})

	Resolve = declare(Input{
		Name: "resolve", Type: Map, Fronts: Resource | Construct, Engines: DeployEngine,
		Description: "Failed migrations by name, each with what you have made of it: `applied` if you finished it by hand, " +
			"or `rolledBack` if you undid it, so that it runs again. An entry acts only while its migration is recorded as failed.",
	})
	AcceptDataLoss = declare(Input{
		Name: "acceptDataLoss", Type: Bool, Engines: schemaEngines,
		Description: "Allow changes that discard stored values. Default false: such a push fails and changes nothing.",
		Flag:        Flag{Commands: changeCommands, Help: "Allow changes that discard stored values."},
	})
	AcceptDataLossFor = declare(Input{
		Name: "acceptDataLossFor", Type: List, Engines: builtinEngines,
		Description: "Allow only the named losses. `Table` or `Table.column` approves a drop, and `Table.column:cast` " +
			"a cast that changes values. Names are the database's. An entry that no change needs gets a warning.",
		Flag: Flag{Placeholder: "NAME", Commands: changeCommands, Help: "Allow only these losses, such as User.nickname. Repeatable."},
	})
	KeepRemoved = declare(Input{
		Name: "keepRemoved", Type: Bool, Engines: PushEngine,
		Description: "Leave the tables, columns and enum values that the schema no longer names, so that an application " +
			"can roll back. A kept column that was required becomes optional. Default false.",
		Flag: Flag{Help: "Leave the tables, columns and enum values that the schema no longer names."},
	})
	Renames = declare(Input{
		Name: "renames", Type: Map, Engines: PushEngine,
		Description: "Old database names to new ones, for tables, columns and enum values, such as `User.fullName` to `User.name`. " +
			"A rename keeps the data, and runs only while the old name exists and the new one does not.",
		Flag: Flag{Placeholder: "OLD=NEW", Help: "Rename instead of dropping and adding. Repeatable."},
	})
	IgnoreTables = declare(Input{
		Name: "ignoreTables", Type: List, Engines: PushEngine,
		Description: "Patterns, such as `audit_*`, of tables that something else owns. A push leaves them alone, " +
			"and so it does the external tables in the project's `prisma.config.ts`.",
		Flag: Flag{Placeholder: "PATTERN", Commands: changeCommands, Help: "Tables that something else owns. Repeatable."},
	})
	IgnoreEnums = declare(Input{
		Name: "ignoreEnums", Type: List, Engines: PushEngine,
		Description: "The same for PostgreSQL enums.",
		Flag:        Flag{Placeholder: "PATTERN", Commands: changeCommands, Help: "PostgreSQL enums that something else owns. Repeatable."},
		PropDoc:     "Patterns of PostgreSQL enums that something else owns.",
	})
	CreateDatabase = declare(Input{
		Name: "createDatabase", Type: Bool, DefaultTrue: true, Engines: builtinEngines | CommandEngine,
		Description: "Create the database if the server lacks it, with a warning. Default true.",
		Flag:        Flag{Help: "Create the database if it is missing (the default)."},
	})

	Engine = declare(Input{
		Name: "engine", Type: Enum, Fronts: Resource | CommandLine,
		Description: "What does the work. Default `builtin`.",
		Values: []Value{
			{"builtin", "The provider's own engine. It needs no Node.js and no Prisma."},
			{"prisma", "The project's own Prisma CLI, for what the builtin engine lacks. " +
				"A preview shows no SQL, and a refresh finds no drift."},
			{"command", "Any other migration tool, run as `command` once the database answers. " +
				"A preview shows the command, and a refresh finds no drift."},
		},
		Flag: Flag{
			Placeholder: "builtin", WithName: true, Help: "builtin, prisma to run the project's own Prisma CLI, or command to run any other tool.",
		},
	})
	PrismaCommand = declare(Input{
		Name: "prismaCommand", Type: List, Fronts: Resource | CommandLine, Engines: PrismaEngine,
		Description: "With the `prisma` engine: the command, as a list of words. Default the nearest `node_modules/.bin/prisma`.",
		Flag: Flag{
			Placeholder: "WORD", Unsplit: true,
			Help: "The Prisma CLI. Repeat it for each further word. Default: the nearest node_modules/.bin/prisma.",
		},
	})
	Command = declare(Input{
		Name: "command", Type: List, Fronts: Resource | CommandLine, Engines: CommandEngine,
		Description: "With the `command` engine: the program and its arguments, as a list of words. It runs in the program's folder " +
			"with no shell, and finds the database in `$DATABASE_URL`. It runs again when this list changes, or `triggers`, " +
			"or any file under `migrationsPath`, which may then be any file or folder.",
		Flag: Flag{
			Placeholder: "WORD", Unsplit: true,
			Help: "With --engine command: the program, which gets $DATABASE_URL. Repeat it for each further word.",
		},
	})
	Triggers = declare(Input{
		Name: "triggers", Type: Any, Fronts: Resource | Construct,
		Description: "Any values, usually as a list. A change runs the migration again.",
		PropDoc:     "Any values. A change runs the migration again.",
	})
)
