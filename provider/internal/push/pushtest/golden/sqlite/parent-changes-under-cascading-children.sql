PRAGMA foreign_keys = OFF;
PRAGMA legacy_alter_table = ON;
ALTER TABLE "User" RENAME TO "dbmigrate_old_User";
PRAGMA legacy_alter_table = OFF;
CREATE TABLE "User" (
    "id" BIGINT NOT NULL PRIMARY KEY,
    "name" TEXT NOT NULL
);
INSERT OR ABORT INTO "User" ("id", "name", "rowid") SELECT "id", "name", rowid FROM "dbmigrate_old_User";
DROP TABLE "dbmigrate_old_User";
PRAGMA legacy_alter_table = ON;
ALTER TABLE "Post" RENAME TO "dbmigrate_old_Post";
PRAGMA legacy_alter_table = OFF;
CREATE TABLE "Post" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "userId" BIGINT NOT NULL,
    CONSTRAINT "Post_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
UPDATE sqlite_sequence SET name = 'Post' WHERE name = 'dbmigrate_old_Post';
INSERT OR ABORT INTO "Post" ("id", "userId") SELECT "id", "userId" FROM "dbmigrate_old_Post";
DROP TABLE "dbmigrate_old_Post";
/* must return no row */ SELECT 'rows of ' || "table" || ' would have no parent in ' || parent FROM pragma_foreign_key_check('Post') LIMIT 1 OFFSET 0;
PRAGMA foreign_keys = ON;
