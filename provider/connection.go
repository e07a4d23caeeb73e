package provider

import (
	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
)

// Connection is the connection input.
type Connection struct {
	Host     string   `pulumi:"host,optional"`
	Port     int      `pulumi:"port,optional"`
	Database string   `pulumi:"database,optional"`
	Username string   `pulumi:"username,optional"`
	Password string   `pulumi:"password,optional" provider:"secret"`
	SSLMode  *SSLMode `pulumi:"sslMode,optional"`
	CACert   string   `pulumi:"caCert,optional"`
}

// Annotate describes the fields.
func (c *Connection) Annotate(a infer.Annotator) {
	a.Describe(c, "Where the database is, and how to log in.")
	a.Describe(&c.Host, "The server's name or address.")
	a.Describe(&c.Port, "The server's port. Default 5432, or 3306 for MySQL.")
	a.Describe(&c.Database, "The database's name.")
	a.Describe(&c.Username, "The user to log in as.")
	a.Describe(&c.Password, "The user's password, unescaped.")
	a.Describe(&c.SSLMode, "Whether to use TLS, and what to verify. Default `prefer`.")
	a.Describe(&c.CACert, "The certificate authorities to trust, as PEM text or the path of a PEM file.")
}

func (c Connection) settings() migrate.Connection {
	settings := migrate.Connection{
		Host: c.Host, Port: c.Port, Database: c.Database, Username: c.Username, Password: c.Password, CACert: c.CACert,
	}
	if c.SSLMode != nil {
		settings.SSLMode = string(*c.SSLMode)
	}
	return settings
}

// SSLMode has PostgreSQL's names, for MySQL too.
type SSLMode string

// Values lists the modes.
func (SSLMode) Values() []infer.EnumValue[SSLMode] {
	return []infer.EnumValue[SSLMode]{
		{Name: "Disable", Value: "disable", Description: "No TLS."},
		{Name: "Prefer", Value: "prefer", Description: "TLS if the server has it."},
		{Name: "Require", Value: "require", Description: "TLS, or no connection."},
		{Name: "VerifyCa", Value: "verify-ca", Description: "TLS, with a certificate from a trusted authority."},
		{Name: "VerifyFull", Value: "verify-full", Description: "TLS, with a trusted certificate that names the host."},
	}
}
