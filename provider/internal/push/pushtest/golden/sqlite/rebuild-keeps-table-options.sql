PRAGMA foreign_keys = OFF;
PRAGMA legacy_alter_table = ON;
ALTER TABLE "Note" RENAME TO "dbmigrate_old_Note";
PRAGMA legacy_alter_table = OFF;
CREATE TABLE "Note" (
    "id" TEXT PRIMARY KEY ON CONFLICT REPLACE NOT NULL,
    "body" TEXT NOT NULL
) STRICT, WITHOUT ROWID;
INSERT OR ABORT INTO "Note" ("id", "body") SELECT "id", "body" FROM "dbmigrate_old_Note";
DROP TABLE "dbmigrate_old_Note";
CREATE INDEX some_bodies ON "Note" (body) WHERE body > 'm';
PRAGMA foreign_keys = ON;
