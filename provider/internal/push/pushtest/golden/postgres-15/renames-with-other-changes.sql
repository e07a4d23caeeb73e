ALTER TYPE "Role" RENAME TO "Rank";
ALTER TYPE "Rank" RENAME VALUE 'OLD' TO 'NEW';
ALTER TABLE "Person" RENAME TO "User";
ALTER TABLE "User" RENAME COLUMN "age" TO "years";
ALTER TABLE "User" RENAME COLUMN "mail" TO "email";
ALTER TABLE "User" RENAME COLUMN "role" TO "rank";
ALTER SEQUENCE "Person_id_seq" RENAME TO "User_id_seq";
ALTER TABLE "User" DROP CONSTRAINT "Person_check";
DROP VIEW public.olds;
ALTER INDEX "Person_pkey" RENAME TO "User_pkey";
ALTER INDEX "Person_mail_key" RENAME TO "User_email_key";
ALTER TYPE "Rank" RENAME TO "dbmigrate_old_a4130d7d2c3a";
CREATE TYPE "Rank" AS ENUM ('USER', 'NEW');
ALTER SEQUENCE "User_id_seq" AS BIGINT;
ALTER TABLE "User"
    ALTER COLUMN "id" TYPE BIGINT,
    ALTER COLUMN "rank" DROP DEFAULT,
    ALTER COLUMN "rank" TYPE "Rank" USING "rank"::text::"Rank",
    ALTER COLUMN "rank" SET DEFAULT 'NEW',
    ALTER COLUMN "email" TYPE VARCHAR(9) USING "email"::VARCHAR(9),
    ALTER COLUMN "years" TYPE BIGINT;
DROP TYPE "public"."dbmigrate_old_a4130d7d2c3a";
CREATE VIEW public.olds AS
 SELECT "User".id,
    "User".email AS mail,
    "User".years AS age
   FROM "User"
  WHERE ("User".rank = 'NEW'::"Rank");
ALTER TABLE "User" ADD CONSTRAINT "Person_check" CHECK (((rank <> 'USER'::"Rank") OR (years > 1)));
