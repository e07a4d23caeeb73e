package provider

import _ "embed"

// usage is the resource's example in each language. An SDK's generator keeps only its own.
//
//go:embed usage.md
var usage string

// languages are the settings of the SDKs' generators. There is no pluginDownloadURL: the plugin is
// published nowhere, so it must be installed before an SDK is used.
func languages() map[string]any {
	const readme = "The SDK of the Pulumi provider dbmigrate, which pushes a Prisma schema to a database that may be asleep. " +
		"It needs the provider's plugin, which `make install` or `pulumi plugin install --file` puts in place.\n"
	return map[string]any{
		"nodejs": map[string]any{
			"respectSchemaVersion": true, "packageName": "pulumi-" + Name, "readme": readme, "typescriptVersion": "^5.9.3",
		},
		"python": map[string]any{"respectSchemaVersion": true, "readme": readme, "pyproject": map[string]any{"enabled": true}},
		"go": map[string]any{
			"respectSchemaVersion": true, "importBasePath": "github.com/pulumidbmigrate/pulumi-dbmigrate/sdk/go/" + Name,
		},
		"csharp": map[string]any{"respectSchemaVersion": true},
		"java":   map[string]any{"buildFiles": "none"},
	}
}
