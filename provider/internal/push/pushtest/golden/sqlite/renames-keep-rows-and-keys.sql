DROP INDEX "Person_fullName_key";
CREATE UNIQUE INDEX "User_name_key" ON "Person"("fullName");
ALTER TABLE "Person" RENAME TO "User";
ALTER TABLE "User" RENAME COLUMN "fullName" TO "name";
