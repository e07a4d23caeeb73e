PRAGMA foreign_keys = OFF;
PRAGMA legacy_alter_table = ON;
ALTER TABLE "Note" RENAME TO "dbmigrate_old_Note";
PRAGMA legacy_alter_table = OFF;
CREATE TABLE "Note" (
    "id" VARCHAR(9) NOT NULL PRIMARY KEY,
    "body" TEXT COLLATE NOCASE CONSTRAINT short CHECK (length(body) < 5) NOT NULL,
    "loud" AS (upper(body)) STORED
);
INSERT OR ABORT INTO "Note" ("id", "body", "rowid") SELECT "id", "body", rowid FROM "dbmigrate_old_Note";
DROP TABLE "dbmigrate_old_Note";
CREATE INDEX by_length ON "Note" (length(body));
CREATE TRIGGER indexed AFTER INSERT ON "Note" BEGIN INSERT INTO search VALUES (new.body); END;
ALTER TABLE "Note" RENAME COLUMN "body" TO "text";
PRAGMA foreign_keys = ON;
