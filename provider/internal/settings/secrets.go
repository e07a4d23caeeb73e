package settings

import (
	"slices"
	"strconv"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismacli"
)

// Secrets are the words that no message may show: the secret inputs, and the URL's passwords in each of their spellings.
func (s Settings) Secrets() []string {
	secrets := slices.Concat([]string{s.DatabaseURL}, connection.Secrets(s.URL()), prismacli.Secrets(s.DatabaseURL))
	for _, g := range s.given() {
		if g.Secrecy == input.Secret {
			secrets = append(secrets, g.value.String())
		}
	}
	return secrets
}

// LoginParts returns the user, the hosts and the ports in any URL that any engine takes. Some may be empty.
func LoginParts(url string) []string {
	parts := prismacli.LoginParts(url)
	if params, _ := connection.Resolve(connection.FromTool(url), connection.Fields{}); params.Host != "" {
		for _, server := range params.Each() {
			parts = append(parts, server.Username, server.Host, strconv.Itoa(server.Port))
		}
	}
	return parts
}
