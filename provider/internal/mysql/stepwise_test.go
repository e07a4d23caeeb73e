package mysql_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// intercepted lets a test send, or not send, each statement that changes something.
type intercepted struct {
	session.Session
	around func(statement string, send func() error) error
}

var changing = regexp.MustCompile(`^(ALTER|CREATE|DROP|RENAME|LOCK) TABLE|^UPDATE`)

func (s intercepted) Exec(ctx context.Context, statements ...string) error {
	send := func() error { return s.Session.Exec(ctx, statements...) }
	if !slices.ContainsFunc(statements, changing.MatchString) {
		return send()
	}
	return s.around(statements[0], send)
}

const (
	firstRelease = `
enum Role {
  OLD
}
model Person {
  id    Int    @id
  full  String
  role  Role   @default(OLD)
  note  String
  posts Post[]
  tags  Tag[]
}
model Post {
  id       Int    @id
  title    String
  authorId Int
  author   Person @relation(fields: [authorId], references: [id])
}
model Tag {
  id     Int      @id
  people Person[]
}
model Gone {
  id Int @id
}`
	secondRelease = `
enum Role {
  NEW
}
model User {
  id    BigInt @id
  name  String @unique
  role  Role   @default(NEW)
  posts Post[]
  tags  Tag[]
}
model Post {
  id       Int    @id
  title    String @db.VarChar(2)
  authorId BigInt
  author   User   @relation(fields: [authorId], references: [id])
}
model Tag {
  id     Int    @id
  people User[]
}
model Fresh {
  id Int @id
}`
)

func TestEveryInterruptedPushIsFinishedByTheNext(t *testing.T) {
	options := push.Options{AcceptDataLossFor: []string{"Person.note", "Post.title:cast", "Gone"}}
	options.Renames = map[string]string{"Person": "User", "Person.full": "Person.name", "Role.OLD": "Role.NEW"}
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) pushtest.Database) {
		for stop := 1; ; stop++ {
			d := newDatabase(t)
			db := d.Open(t)
			d.Converge(t, db, firstRelease, push.Options{})
			d.Query(t, `INSERT INTO Person VALUES (1, 'Ann', 'OLD', 'x'); INSERT INTO Post VALUES (2, 'long', 1);
				INSERT INTO Tag VALUES (3); INSERT INTO _PersonToTag VALUES (1, 3); INSERT INTO Gone VALUES (4)`)
			options := d.Reviewed(t, db, secondRelease, options)
			options.Drift = d.Since(t, firstRelease, push.RefuseDrift)
			var sent []string
			result, err := d.New(t, secondRelease, options).
				Apply(t.Context(), intercepted{db, func(statement string, send func() error) error {
					if err := send(); err != nil || strings.HasPrefix(statement, "LOCK") {
						return err
					}
					if sent = append(sent, statement); len(sent) == stop {
						return failure.New(failure.Transient, failure.CodeClosed, "the answer was lost")
					}
					return nil
				}})
			if len(sent) < stop {
				require.NoError(t, err)
				assert.Equal(t, []string{"ALTER TABLE `User` DROP COLUMN `note`", "DROP TABLE `Gone`"}, sent[len(sent)-2:])
				return
			}
			require.ErrorContains(t, err, "may have been committed:\n  "+sent[stop-1])
			for _, statement := range sent {
				require.ErrorContains(t, err, statement)
			}
			assert.True(t, result.Partial)

			d.Converge(t, db, secondRelease, options)
			assert.Equal(t, [][]string{{"Ann", "NEW", "lo", "3"}},
				d.Query(t, `SELECT name, role, title, A FROM User JOIN Post ON authorId = User.id JOIN _TagToUser ON B = User.id`), sent)
		}
	})
}

func TestRowWrittenAfterTheFirstCountIsNotLost(t *testing.T) {
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) pushtest.Database) {
		for _, after := range []string{
			"", model(""), model("c String? @db.Char(5)"), model("c String?\nn Int"), model("c E?") + "\nenum E {\nLATE\n}",
		} {
			d := newDatabase(t)
			db := d.Open(t)
			d.Converge(t, db, model("c String?"), push.Options{})
			result, err := d.New(t, after+"\nmodel A {\nid Int @id\n}", push.Options{}).
				Apply(t.Context(), intercepted{db, func(statement string, send func() error) error {
					if strings.HasPrefix(statement, "LOCK") {
						d.Query(t, `INSERT INTO T VALUES (1, 'late ')`)
					}
					return send()
				}})
			require.ErrorContains(t, err, "so it was stopped")
			require.ErrorContains(t, err, "already been committed:\n  CREATE TABLE `A`")
			assert.True(t, result.Partial)
			assert.Equal(t, [][]string{{"1", "late "}}, d.Query(t, `SELECT * FROM T`))
		}
	})
}

func TestNoRowGetsInAfterTheSecondCountAndTheConnectionIsLeftAsFound(t *testing.T) {
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) pushtest.Database) {
		d := newDatabase(t)
		db := d.Open(t)
		require.NoError(t, db.Exec(t.Context(), "SET sql_mode = '', time_zone = '+02:00', foreign_key_checks = 0"))
		d.Converge(t, db, model("c String?"), push.Options{})
		var locked [][]string
		d.Converge(t, intercepted{db, func(statement string, send func() error) error {
			if strings.HasPrefix(statement, "ALTER") {
				locked = d.Query(t, "SHOW OPEN TABLES WHERE `Database` = DATABASE() AND In_use > 0")
			}
			return send()
		}}, model(""), push.Options{})
		assert.Len(t, locked, 1)

		state, err := db.Query(t.Context(),
			"SELECT CONCAT_WS('|', @@sql_mode, @@time_zone, @@foreign_key_checks + 0, IS_USED_LOCK('prisma_migrate') <=> CONNECTION_ID())")
		require.NoError(t, err)
		assert.Equal(t, "|+02:00|0|0", state[0][0][0])
	})
}
