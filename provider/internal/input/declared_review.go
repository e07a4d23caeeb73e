package input

// These inputs hold a run to what was reviewed.
var (
	PlanPath = declare(Input{
		Name: "planPath", Type: String, Content: &Content{Unhashed: true}, Engines: builtinEngines,
		Description: "A file from `dbmigrate plan --out FILE`. The run may make the changes in it, or fewer. Any other change is forbidden.",
		Flag: Flag{
			Placeholder: "FILE", Commands: changeCommands, Group: reviewGroup,
			Help: "A file from plan --out. Any change that is not in it is forbidden.",
		},
	})
	PinPreview = declare(Input{
		Name: "pinPreview", Type: Bool, Fronts: Resource, Engines: builtinEngines,
		Description: "Have `pulumi preview --save-plan` record the database's changes, so that `pulumi up --plan` makes no others. " +
			"Every preview then waits for the database, as an update does. Default false.",
	})
	OnDrift = declare(Input{
		Name: "onDrift", Type: Enum, Fronts: Resource, Engines: PushEngine,
		Description: "What to do about a difference that the edit to the schema does not explain, such as an index that was made by hand. " +
			"Default `revert`.",
		Values: []Value{
			{"revert", "Bring the database back to the schema, under the data-loss rule."},
			{"keep", "Leave the difference, and make only the edit's changes."},
			{"fail", "Change nothing, and name the difference."},
		},
	})
	GuardScripts = declare(Input{
		Name: "guardScripts", Type: Bool, Engines: DeployEngine,
		Description: "With `migrationsPath`: refuse scripts that would discard stored values, unless `acceptDataLoss` or " +
			"`acceptDataLossFor` approves that. Default false: their losses are warnings.",
		Flag: Flag{Group: reviewGroup, Help: "Refuse scripts that would discard stored values, unless that is approved."},
	})
	ForbidBlocking = declare(Input{
		Name: "forbidBlocking", Type: Bool, Engines: builtinEngines,
		Description: "Refuse a change or a script that would block a large table. Default false: it gets a warning.",
		Flag:        Flag{Commands: changeCommands, Group: reviewGroup, Help: "Refuse a change that would block a large table."},
	})
)

const reviewGroup = "Review"
