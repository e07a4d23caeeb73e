package provider_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/blang/semver"
	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/integration"
	"github.com/pulumi/pulumi-go-provider/middleware/rpc"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

const (
	urn    = "urn:pulumi:dev::test::dbmigrate:index:DatabaseMigration::app"
	schema = "datasource db {\n provider = \"postgresql\"\n}\nmodel User {\n id Int @id\n}\n"
	marker = "hunter2"
)

func newServer(t *testing.T) integration.Server {
	built, err := provider.New()
	require.NoError(t, err)
	// Only over its RPC interface does the provider learn that the engine sends the old inputs, without which every input differs.
	raw, err := p.RawServer(provider.Name, "1.0.0", built)(nil)
	require.NoError(t, err)
	overRPC := rpc.Provider(raw)
	require.NoError(t, overRPC.Configure(t.Context(), p.ConfigureRequest{}))
	_, err = raw.Configure(t.Context(), &pulumirpc.ConfigureRequest{
		AcceptSecrets: true, SendsOldInputs: true, SendsOldInputsToDelete: true,
	})
	require.NoError(t, err)
	built.Diff = overRPC.Diff
	server, err := integration.NewServer(t.Context(), provider.Name, semver.Version{Major: 1}, integration.WithProvider(built))
	require.NoError(t, err)
	return server
}

// typeSpec is a type in the Pulumi schema.
type typeSpec struct {
	Type                        string
	Ref                         string `json:"$ref"`
	Items, AdditionalProperties *typeSpec
	Properties, InputProperties map[string]typeSpec
}

// place is an input, or a field or an element inside one.
type place struct {
	path, input string
	// sample is a value of its type, and wrap makes the whole input from such a value.
	sample property.Value
	wrap   func(property.Value) property.Value
}

func object(key string, value property.Value) property.Value {
	return property.New(map[string]property.Value{key: value})
}

// places walks the schema, so an input is tested from the day that it is added.
func places(t *testing.T) []place {
	text, err := provider.Schema(t.Context())
	require.NoError(t, err)
	var spec struct{ Resources, Types map[string]typeSpec }
	require.NoError(t, json.Unmarshal(text, &spec))

	var found []place
	var walk func(at place, of typeSpec) property.Value
	walk = func(at place, of typeSpec) property.Value {
		inner := func(step string, of typeSpec, wrap func(property.Value) property.Value) property.Value {
			whole := func(v property.Value) property.Value { return at.wrap(wrap(v)) }
			return wrap(walk(place{path: at.path + step, input: at.input, wrap: whole}, of))
		}
		if name, local := strings.CutPrefix(of.Ref, "#/types/"); local {
			of = spec.Types[name]
		}
		switch {
		case of.Items != nil:
			at.sample = inner("[0]", *of.Items, func(v property.Value) property.Value { return property.New([]property.Value{v}) })
		case of.AdditionalProperties != nil:
			at.sample = inner(".key", *of.AdditionalProperties, func(v property.Value) property.Value { return object("User.key", v) })
		case of.Properties != nil:
			for name, field := range of.Properties {
				inner("."+name, field, func(v property.Value) property.Value { return object(name, v) })
			}
			at.sample = property.New(property.Map{})
		case of.Type == "integer", of.Type == "number":
			at.sample = property.New(3.0)
		case of.Type == "boolean":
			at.sample = property.New(true)
		default:
			at.sample = property.New(marker)
		}
		found = append(found, at)
		return at.sample
	}
	for name, input := range spec.Resources["dbmigrate:index:DatabaseMigration"].InputProperties {
		walk(place{path: name, input: name, wrap: func(v property.Value) property.Value { return v }}, input)
	}
	require.Greater(t, len(found), 40)
	return found
}

// programs are one of each source and engine. Their previews never connect.
func programs(t *testing.T) map[string]property.Map {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, fstest.MapFS{"1_a/migration.sql": {Data: []byte("CREATE TABLE a ()")}}))
	base := property.NewMap(map[string]property.Value{
		"databaseUrl": property.New("postgresql://app@127.0.0.1:1/shop"),
		// Under pinPreview, a check waits for the database until the budget ends.
		"retry": property.New(map[string]property.Value{"previewWait": property.New("0s"), "budget": property.New("1ms")}),
	})
	push := base.Set("schemaText", property.New(schema))
	return map[string]property.Map{
		"push": push, "deploy": base.Set("migrationsPath", property.New(folder)), "prisma": push.Set("engine", property.New("prisma")),
		"command": base.Set("engine", property.New("command")).Set("command", property.New([]property.Value{property.New("tool")})),
	}
}

func (at place) in(program property.Map, value property.Value) property.Map {
	if slices.Contains(settings.Sources, input.At(at.input)) {
		program = program.Delete("schemaPath", "schemaText", "migrationsPath")
	}
	return program.Set(at.input, at.wrap(value))
}

func TestEveryInputMayBeUnknown(t *testing.T) {
	server := newServer(t)
	applied := property.NewMap(map[string]property.Value{
		"status": property.New("applied"), "attemptCount": property.New(1.0), "lastAttemptAt": property.New(""),
		"schemaHash": property.New(""),
	})
	for name, program := range programs(t) {
		for _, at := range places(t) {
			for _, secret := range []bool{false, true} {
				what := fmt.Sprintf("%s: %s, secret: %t", name, at.path, secret)
				checked, err := server.Check(p.CheckRequest{
					Urn: urn, Inputs: at.in(program, property.New(property.Computed).WithSecret(secret)),
				})
				require.NoError(t, err, what)
				assert.Empty(t, checked.Failures, what)
				assert.True(t, checked.Inputs.Get(at.input).HasComputed(), what)

				_, err = server.Create(p.CreateRequest{Urn: urn, Properties: checked.Inputs, DryRun: true})
				assert.NoError(t, err, what)
				diff, err := server.Diff(p.DiffRequest{Urn: urn, ID: "app", State: applied, OldInputs: program, Inputs: checked.Inputs})
				assert.NoError(t, err, what)
				assert.True(t, diff.HasChanges, what)
				_, err = server.Update(p.UpdateRequest{
					Urn: urn, ID: "app", State: applied, OldInputs: program, Inputs: checked.Inputs, DryRun: true,
				})
				assert.NoError(t, err, what)
			}
		}
	}
}

// A sample is often not valid. Secret or not, it must meet the same fate, and as a secret never be quoted.
func TestEveryInputMayBeSecret(t *testing.T) {
	server := newServer(t)
	program := programs(t)["push"]
	for _, at := range places(t) {
		check := func(value property.Value) p.CheckResponse {
			checked, err := server.Check(p.CheckRequest{Urn: urn, Inputs: at.in(program, value)})
			require.NoError(t, err, at.path)
			return checked
		}
		plain, secret := check(at.sample), check(at.sample.WithSecret(true))
		assert.Len(t, secret.Failures, len(plain.Failures), at.path)
		assert.True(t, secret.Inputs.Get(at.input).HasSecrets(), at.path)
		if at.input != "schemaText" {
			assert.NotContains(t, fmt.Sprint(secret.Failures), marker, at.path)
		}
		if len(plain.Failures) > 0 {
			continue
		}
		// With an unknown URL, the preview is offline whatever the input says.
		preview := func(checked p.CheckResponse) error {
			inputs := checked.Inputs.Set("databaseUrl", property.New(property.Computed))
			_, err := server.Create(p.CreateRequest{Urn: urn, Properties: inputs, DryRun: true})
			return err
		}
		err := preview(secret)
		assert.Equal(t, preview(plain) == nil, err == nil, at.path)
		assert.NotContains(t, fmt.Sprint(err), marker, at.path)
	}
}

func TestCheckMakesEveryDeclaredSecretSecret(t *testing.T) {
	server, tried := newServer(t), 0
	for _, at := range places(t) {
		declared := input.At(strings.ReplaceAll(at.path, "[0]", ""))
		if declared == nil || declared.Secrecy == 0 {
			continue
		}
		for _, value := range []property.Value{at.sample, property.New(property.Computed)} {
			checked, err := server.Check(p.CheckRequest{Urn: urn, Inputs: at.in(programs(t)["push"], value)})
			require.NoError(t, err)
			assert.True(t, checked.Inputs.Get(at.input).HasSecrets(), at.path)
		}
		tried++
	}
	assert.GreaterOrEqual(t, tried, 3)
}
