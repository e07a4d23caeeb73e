-- refused: forbidden: this push would lose data, so nothing was changed
--   drop column Stay.gone   constraint once on table "Stay"
-- To leave it in place:   keepRemoved: true
-- To accept the loss:     acceptDataLossFor: ["Stay.gone"]   (acceptDataLoss: true accepts any)
ALTER TABLE "Stay" DROP CONSTRAINT apart;
ALTER TABLE "Stay" DROP CONSTRAINT once;
ALTER TABLE "Stay" DROP COLUMN "gone";
ALTER TYPE "State" RENAME TO "dbmigrate_old_a3b50c476732";
CREATE TYPE "State" AS ENUM ('HELD', 'FREE');
ALTER TABLE "Stay"
    ALTER COLUMN "state" TYPE "State" USING "state"::text::"State",
    ALTER COLUMN "since" TYPE TIMESTAMP(6);
DROP TYPE "public"."dbmigrate_old_a3b50c476732";
ALTER TABLE "Stay" ADD CONSTRAINT apart EXCLUDE USING gist (tsrange(since, until) WITH &&) WHERE ((state <> 'FREE'::"State"));
-- warning: approved data loss: drop column Stay.gone (constraint once on table "Stay")
