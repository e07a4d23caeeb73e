PRAGMA foreign_keys = OFF;
PRAGMA legacy_alter_table = ON;
ALTER TABLE "Item" RENAME TO "dbmigrate_old_Item";
PRAGMA legacy_alter_table = OFF;
CREATE TABLE "Item" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "code" INTEGER NOT NULL,
    "count" TEXT NOT NULL,
    "big" BIGINT NOT NULL
);
UPDATE sqlite_sequence SET name = 'Item' WHERE name = 'dbmigrate_old_Item';
INSERT OR ABORT INTO "Item" ("id", "code", "count", "big") SELECT "id", CASE WHEN typeof(CAST("code" AS NUMERIC)) = 'real' THEN CAST(round("code") AS INTEGER) ELSE CAST("code" AS NUMERIC) END, CAST("count" AS TEXT), "big" FROM "dbmigrate_old_Item";
DROP TABLE "dbmigrate_old_Item";
PRAGMA foreign_keys = ON;
