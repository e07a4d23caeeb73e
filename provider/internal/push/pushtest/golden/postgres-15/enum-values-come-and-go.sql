ALTER TYPE "Role" RENAME TO "dbmigrate_old_14736a2eb9f4";
CREATE TYPE "Role" AS ENUM ('OWNER', 'ADMIN', 'USER');
ALTER TABLE "User"
    ALTER COLUMN "role" DROP DEFAULT,
    ALTER COLUMN "role" TYPE "Role" USING "role"::text::"Role",
    ALTER COLUMN "role" SET DEFAULT 'USER';
DROP TYPE "public"."dbmigrate_old_14736a2eb9f4";
