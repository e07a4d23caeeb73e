package input_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

func TestEveryDeclarationIsSound(t *testing.T) {
	flags, props := map[string]bool{}, map[string]bool{}
	for _, in := range input.All() {
		t.Run(in.Path(), func(t *testing.T) {
			isObject := in.Type == input.Object || in.Type == input.ObjectList
			assert.Same(t, in, input.At(in.Path()), "the name is taken")
			assert.NotZero(t, in.Type)
			assert.Regexp(t, `^\S.*\.$`, in.Description)
			assert.Equal(t, isObject, len(in.Fields()) > 0, "only an object has fields")
			assert.Equal(t, isObject, in.TypeDescription != "", "an object needs a TypeDescription")
			assert.Equal(t, in.Type == input.Enum, len(in.Values) > 0, "only an enum has values")
			assert.True(t, in.Type == input.String || in.Secrecy == 0 && in.Content == nil, "only a string is a secret or a path")
			assert.True(t, in.Type == input.Bool || !in.DefaultTrue, "only a bool is true by default")
			assert.False(t, in.Parent != nil && (in.Content != nil || in.FlatProps), "Content and FlatProps are for the top level")
			assert.False(t, in.InList() && in.Local, "a list is local as a whole")
			// The construct bundles the schema's text as a file.
			assert.False(t, in.On(input.Construct) && in.Secrecy != 0 && in != input.SchemaText, "a template would show the secret")
			if in.HasFlag() {
				assert.False(t, flags[in.FlagName()], "the flag is taken")
				flags[in.FlagName()] = true
			}
			if in.On(input.Construct) && (in.Parent == nil || in.Parent.FlatProps) {
				assert.False(t, props[in.Name], "the prop is taken")
				props[in.Name] = true
			}
		})
	}
}
