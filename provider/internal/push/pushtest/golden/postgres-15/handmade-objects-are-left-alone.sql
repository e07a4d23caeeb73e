DROP INDEX "plain";
ALTER TABLE "Event" DROP CONSTRAINT "simple";
ALTER TABLE "Event" ADD COLUMN "note" TEXT;
-- warning: This database has a migration history, in which a push is not recorded. A later migration that makes the same change will fail. To deploy the migrations instead, give migrationsPath.
