package e2e_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/e2e"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestCtrlCBetweenCommitAndItsReply(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	tap := dbtest.NewTap(t, url)
	s.declare(object{"schemaText": users(), "databaseUrl": tap.URL})

	ctx, ctrlC := context.WithCancel(t.Context())
	defer ctrlC()
	ended := make(chan struct{})
	tap.Judge(func(message dbtest.Message) dbtest.Verdict {
		if message.Confirms("COMMIT") {
			ctrlC()
			<-ended
		}
		return dbtest.Pass
	})
	_, err := s.run(ctx, &e2e.Transcript{}, up...)
	close(ended)
	require.Error(t, err)

	assert.Equal(t, []string{"User.id"}, columns(t, url))
	unsure := s.app().Outputs
	assert.Equal(t, "pending", unsure.Status)
	assert.Empty(t, unsure.SchemaHash)

	dbtest.Exec(t, url, `INSERT INTO "User" VALUES (7)`)
	s.ok(up...)
	done := s.app().Outputs
	assert.Equal(t, "applied", done.Status)
	assert.Empty(t, done.Statements)
	assert.Equal(t, [][]string{{"7"}}, dbtest.Query(t, url, `TABLE "User"`))
}
