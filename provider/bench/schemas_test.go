package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const datasource = `datasource db {
  provider = "postgresql"
  url      = env("DATABASE_URL")
}
`

// sizes are the numbers of models that a push is measured at. The first is that of a large application.
var sizes = []int{71, 300, 3000}

const modelTemplate = `
model Model%[1]d {
  id        String   @id @default(cuid())
  createdAt DateTime @default(now()) @map("created_at")
  updatedAt DateTime @updatedAt @map("updated_at")
  name      String   @db.VarChar(200)
  note      String?
  position  Int      @default(0)
  price     Decimal? @db.Decimal(12, 2)
  active    Boolean  @default(true)
  tags      String[] @default([])
  details   Json     @default("{}")
  state     State%[2]d @default(DRAFT)
  parentId  String?  @map("parent_id")
%[3]s
  @@unique([parentId, name])
  @@index([state, createdAt(sort: Desc)])
  @@map("table_%[1]d")
}
`

// generated writes a schema whose models form a binary tree, with an enum for every five.
func generated(t testing.TB, models int) string {
	var text strings.Builder
	for i := 1; i <= models; i++ {
		enum := (i - 1) / 5
		if (i-1)%5 == 0 {
			fmt.Fprintf(&text, "\nenum State%d {\n  DRAFT\n  LIVE\n  RETIRED\n}\n", enum)
		}
		var relations string
		if i > 1 {
			relations = fmt.Sprintf("  parent Model%d? @relation(fields: [parentId], references: [id], onDelete: Cascade)\n", i/2)
		}
		for child := 2 * i; child <= min(2*i+1, models); child++ {
			relations += fmt.Sprintf("  children%[1]d Model%[1]d[]\n", child)
		}
		fmt.Fprintf(&text, modelTemplate, i, enum, relations)
	}
	return file(t, "schema.prisma", datasource+text.String())
}

func file(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
