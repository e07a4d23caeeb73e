ALTER TYPE "Kind" RENAME TO "Role";
ALTER TYPE "Role" RENAME VALUE 'OLD' TO 'NEW';
ALTER TABLE "Person" RENAME TO "User";
ALTER TABLE "_PersonToTag" RENAME TO "_TagToUser";
ALTER TABLE "User" RENAME COLUMN "fullName" TO "name";
ALTER TABLE "Post" RENAME COLUMN "by" TO "userId";
ALTER TABLE "_TagToUser" RENAME COLUMN "A" TO "dbmigrate_old_559aead08264";
ALTER TABLE "_TagToUser" RENAME COLUMN "B" TO "A";
ALTER TABLE "_TagToUser" RENAME COLUMN "dbmigrate_old_559aead08264" TO "B";
ALTER SEQUENCE "Person_id_seq" RENAME TO "User_id_seq";
DROP VIEW public.people;
ALTER TABLE "_TagToUser" DROP CONSTRAINT "_PersonToTag_AB_pkey";
DROP INDEX "_PersonToTag_B_index";
ALTER INDEX "Person_pkey" RENAME TO "User_pkey";
ALTER INDEX "Person_fullName_key" RENAME TO "User_name_key";
ALTER TABLE "Post" RENAME CONSTRAINT "Post_by_fkey" TO "Post_userId_fkey";
ALTER TABLE "_TagToUser" RENAME CONSTRAINT "_PersonToTag_B_fkey" TO "_TagToUser_A_fkey";
ALTER TABLE "_TagToUser" RENAME CONSTRAINT "_PersonToTag_A_fkey" TO "_TagToUser_B_fkey";
ALTER TYPE "Role" RENAME TO "dbmigrate_old_14736a2eb9f4";
CREATE TYPE "Role" AS ENUM ('NEW');
ALTER SEQUENCE "User_id_seq" AS BIGINT;
ALTER TABLE "User"
    ALTER COLUMN "id" TYPE BIGINT,
    ALTER COLUMN "name" TYPE TEXT,
    ALTER COLUMN "kind" DROP DEFAULT,
    ALTER COLUMN "kind" TYPE "Role" USING "kind"::text::"Role",
    ALTER COLUMN "kind" SET DEFAULT 'NEW';
ALTER TABLE "Post" ALTER COLUMN "userId" TYPE BIGINT;
ALTER TABLE "_TagToUser" ALTER COLUMN "B" TYPE BIGINT;
DROP TYPE "public"."dbmigrate_old_14736a2eb9f4";
ALTER TABLE "_TagToUser" ADD CONSTRAINT "_TagToUser_AB_pkey" PRIMARY KEY ("A", "B");
CREATE INDEX "_TagToUser_B_index" ON "_TagToUser"("B");
CREATE VIEW public.people AS
 SELECT "User".name AS "fullName",
    "User".kind
   FROM "User"
  WHERE ("User".kind = 'NEW'::"Role");
