package catalog

// Naming is what the name of an index, a check or a policy says about it.
type Naming struct {
	// Prefix and Hash are the two parts of a name that ends in a hash of the object's definition.
	Prefix, Hash string
	// Declared marks an object that a schema declares, or once did. Such an object was not made by hand.
	Declared bool
	// Unedited marks a live object that the schema defines just as it did when it was last pushed.
	Unedited bool
}

// Check is a check constraint.
type Check struct {
	Name, Expression string
	Naming
	// Columns are those that a wanted check may name.
	Columns []string
	// ValidationPending marks a live check that a push added as NOT VALID, and was stopped before it could validate.
	ValidationPending bool
}

// Policy is a policy of row-level security.
type Policy struct {
	Name string
	Naming
	// Command is SELECT, INSERT, UPDATE, DELETE or ALL.
	Command     string
	Restrictive bool
	// Roles are sorted, and "public" stands for everyone.
	Roles            []string
	Using, WithCheck string
}
