package migrate

// Settings are a migration's inputs, as every front takes them. The JSON names are the public ones.
// A zero value or nil pointer means the default.
type Settings struct {
	SchemaPath     string `json:"schemaPath,omitempty"`
	SchemaText     string `json:"schemaText,omitempty"`
	MigrationsPath string `json:"migrationsPath,omitempty"`
	Baseline       string `json:"baseline,omitempty"`

	Engine        string   `json:"engine,omitempty"`
	PrismaCommand []string `json:"prismaCommand,omitempty"`

	DatabaseURL string     `json:"databaseUrl,omitempty"`
	Connection  Connection `json:"connection,omitzero"`
	AWS         AWS        `json:"aws,omitzero"`

	AcceptDataLoss    bool              `json:"acceptDataLoss,omitempty"`
	AcceptDataLossFor []string          `json:"acceptDataLossFor,omitempty"`
	KeepRemoved       bool              `json:"keepRemoved,omitempty"`
	Renames           map[string]string `json:"renames,omitempty"`
	IgnoreTables      []string          `json:"ignoreTables,omitempty"`
	IgnoreEnums       []string          `json:"ignoreEnums,omitempty"`
	CreateDatabase    *bool             `json:"createDatabase,omitempty"`

	LockTimeout string `json:"lockTimeout,omitempty"`
	Retry       Retry  `json:"retry,omitzero"`
}

// Connection gives the database field by field. A field set here wins over the URL's.
type Connection struct {
	Host     string `json:"host,omitempty"`
	Port     int    `json:"port,omitempty"`
	Database string `json:"database,omitempty"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
	SSLMode  string `json:"sslMode,omitempty"`
	// CACert is PEM text, or the path of a PEM file.
	CACert string `json:"caCert,omitempty"`
}

// Retry holds the limits on waiting. Durations are Go duration strings.
type Retry struct {
	MaxAttempts    *int   `json:"maxAttempts,omitempty"`
	InitialDelay   string `json:"initialDelay,omitempty"`
	MaxDelay       string `json:"maxDelay,omitempty"`
	Budget         string `json:"budget,omitempty"`
	ConnectTimeout string `json:"connectTimeout,omitempty"`
	AttemptTimeout string `json:"attemptTimeout,omitempty"`
	PreviewWait    string `json:"previewWait,omitempty"`
}
