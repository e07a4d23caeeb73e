PRAGMA foreign_keys = OFF;
PRAGMA legacy_alter_table = ON;
ALTER TABLE "Gauge" RENAME TO "dbmigrate_old_Gauge";
PRAGMA legacy_alter_table = OFF;
CREATE TABLE "Gauge" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "level" INTEGER,
    "live" INT NOT NULL,
    "at" ANY NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "cost" REAL NOT NULL DEFAULT 1.5,
    "extra" TEXT NOT NULL DEFAULT '{}',
    "raw" BLOB NOT NULL DEFAULT X'0102'
) STRICT, WITHOUT ROWID;
INSERT OR ABORT INTO "Gauge" ("id", "level", "live") SELECT "id", "level", CASE lower("live") WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE CAST("live" AS NUMERIC) <> 0 END FROM "dbmigrate_old_Gauge";
DROP TABLE "dbmigrate_old_Gauge";
ALTER TABLE "Dial" ADD COLUMN "on" INT NOT NULL DEFAULT true;
ALTER TABLE "Dial" ADD COLUMN "at" ANY;
PRAGMA foreign_keys = ON;
