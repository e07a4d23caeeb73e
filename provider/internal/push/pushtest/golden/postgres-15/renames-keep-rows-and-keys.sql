ALTER TABLE "Person" RENAME TO "User";
ALTER TABLE "User" RENAME COLUMN "fullName" TO "name";
ALTER INDEX "Person_pkey" RENAME TO "User_pkey";
ALTER INDEX "Person_fullName_key" RENAME TO "User_name_key";
