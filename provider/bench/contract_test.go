package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/prisma8test"
)

const contractModel = `
model Model%[1]d {
  id        String   @id @onCreate(uuid())
  createdAt DateTime @default(now()) @map("created_at")
  name      String(storage: varchar, length: 200)
  note      String?
  position  Int      @default(0)
  price     Decimal(precision: 12, scale: 2)?
  active    Boolean  @default(true)
  tags      String[] @default([])
  state     State    @default(DRAFT)
  parentId  String?  @map("parent_id")
  parent    Model%[2]d? @relation(fields: [parentId], references: [id], onDelete: Cascade)

  @@unique([parentId, name])
  @@index([state, createdAt])
  @@map("table_%[1]d")
}
`

func BenchmarkContract(b *testing.B) {
	var schema strings.Builder
	schema.WriteString("// use prisma-8\nenum State {\n  @@type(\"pg/text@1\")\n  DRAFT = \"draft\"\n  LIVE = \"live\"\n}\n")
	for n := range sizes[0] {
		fmt.Fprintf(&schema, contractModel, n, n/2)
	}
	project := prisma8test.New(b)
	project.Write("contract.prisma", schema.String())
	project.Run("", "contract", "emit")
	push, database := ours(project.Path("contract.json")), durable(b).NewDatabase(b)
	require.NotEmpty(b, push.output(b, database))

	var idle, prismaIdle samples
	for range 3 {
		idle.add(push.seconds(b, database))
		start := time.Now()
		output := project.Run(database, "db", "update", "--json")
		prismaIdle.add(time.Since(start).Seconds())
		require.Regexp(b, `"operationsExecuted": ?0`, output)
	}
	require.Empty(b, push.output(b, database), "both should have had nothing to do")

	heading(fmt.Sprintf("Speed on a Prisma 8 contract of %d generated models.", sizes[0]), "Work", "dbmigrate", "Peer", "Ratio", "Target")
	row("Push with nothing to do | %.3f s | `prisma db update`, %.2f s | %.0f times as fast | 10 times as fast",
		idle.median(), prismaIdle.median(), prismaIdle.median()/idle.median())
}
