package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismatest"
)

func TestThePrismaEngineOutlastsAColdStart(t *testing.T) {
	s := newStack(t)
	url, proxy := database(t)
	proxy.Sleep(dbtest.Refuse)
	s.write("prisma/schema.prisma", users("name String"))
	s.declare(object{
		"engine": "prisma", "prismaCommand": prismatest.Command(t), "schemaPath": "prisma/schema.prisma", "databaseUrl": proxy.URL,
	})

	s.okWhen("P1001", proxy.Wake, up...)
	assert.Equal(t, []string{"User.id", "User.name"}, columns(t, url))
	outputs := s.app().Outputs
	assert.Equal(t, "applied", outputs.Status)
	assert.Greater(t, outputs.AttemptCount, 1)
}
