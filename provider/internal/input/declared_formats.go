package input

// These inputs say how a folder of migrations is read and recorded.
var (
	MigrationsFormat = declare(Input{
		Name: "migrationsFormat", Type: Enum, Engines: DeployEngine,
		Description: "The tool that the folder of `migrationsPath` was written for. By default that is told from its files.",
		Values: []Value{
			{"prisma", "Prisma 5 to 7."},
			{"prisma8", "Prisma 8, on PostgreSQL."},
			{"drizzle", "Drizzle 0.x or 1.0."},
			{"flyway", "Flyway's SQL migrations and callbacks."},
			{"golang-migrate", "golang-migrate."},
			{"goose", "goose's SQL migrations."},
			{"dbmate", "dbmate."},
		},
		Flag: Flag{
			Placeholder: "NAME", Commands: folderCommands, Group: folderGroup,
			Help: "prisma, prisma8, drizzle, flyway, golang-migrate, goose or dbmate. Default: told from the files.",
		},
	})
	HistoryTable = declare(Input{
		Name: "historyTable", Type: String, Engines: DeployEngine,
		Description: "The table that records the migrations, as `table` or `schema.table`. Default the format's own.",
		Flag:        Flag{Placeholder: "NAME", Commands: folderCommands, Group: folderGroup},
	})
	Placeholders = declare(Input{
		Name: "placeholders", Type: Map, Engines: DeployEngine,
		Description: "The values of Flyway's placeholders, or of the variables in goose's `ENVSUB` sections.",
		Flag: Flag{
			Placeholder: "NAME=VALUE", Commands: folderCommands, Group: folderGroup, Unsplit: true,
			Help: "The value of a placeholder of Flyway's, or of a variable of goose's. Repeatable.",
		},
	})
	OutOfOrder = declare(Input{
		Name: "outOfOrder", Type: Bool, Engines: DeployEngine,
		Description: "Run a pending migration of Flyway, goose or Drizzle 0.x that sorts before an applied one. Default false: it is refused.",
		Flag:        Flag{Group: folderGroup, Help: "Run a pending migration that sorts before an applied one."},
	})
	Dialect = declare(Input{
		Name: "dialect", Type: Enum, Engines: DeployEngine,
		Description: "The kind of database, where no URL is given and the migrations do not say. Default `postgresql`.",
		Values:      []Value{{"postgresql", "PostgreSQL."}, {"mysql", "MySQL or MariaDB."}},
		Flag:        Flag{Placeholder: "postgresql", Commands: folderCommands, Group: folderGroup},
		PropDoc:     "The kind of database, where the migrations do not say. Default that of the cluster or instance, else `postgresql`.",
	})
)

const folderGroup = "Migrations"

var folderCommands = []string{"plan", "deploy", "resolve"}
