package migrate

import (
	"maps"

	"github.com/go-viper/mapstructure/v2"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// DecodeSettings reads settings by their public names. Numbers and booleans may be strings, as
// CloudFormation sends them. An unknown name is an error, since it may be a misspelt safeguard.
func DecodeSettings(values map[string]any) (Settings, error) {
	values = maps.Clone(values)
	// Triggers have done their work by causing the call.
	delete(values, "triggers")
	var settings Settings
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{Result: &settings, TagName: "json", WeaklyTypedInput: true, ErrorUnused: true})
	if err == nil {
		err = decoder.Decode(values)
	}
	if err != nil {
		return Settings{}, newScrubber(settings, nil).failure(failure.New(failure.Permanent, "", "The settings cannot be read: %v", err))
	}
	return settings, nil
}

// OrDatabaseOf takes the way to the database from defaults, if s names no server. A server that s
// does name never gets the defaults' credentials.
func (s Settings) OrDatabaseOf(defaults Settings) Settings {
	if s.DatabaseURL != "" || s.Connection.Host != "" || s.AWS.ClusterARN != "" || s.AWS.SecretARN != "" {
		return s
	}
	// A safeguard holds wherever the cluster is named.
	defaults.AWS.SnapshotBeforeDataLoss = defaults.AWS.SnapshotBeforeDataLoss || s.AWS.SnapshotBeforeDataLoss
	s.DatabaseURL, s.AWS = defaults.DatabaseURL, defaults.AWS
	s.Connection = Connection(connection.Fields(s.Connection).Or(connection.Fields(defaults.Connection)))
	return s
}
