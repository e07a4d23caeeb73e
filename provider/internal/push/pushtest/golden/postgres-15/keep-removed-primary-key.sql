ALTER TABLE "T" DROP CONSTRAINT "T_pkey";
ALTER TABLE "T" ALTER COLUMN "code" DROP NOT NULL;
ALTER TABLE "T" ADD COLUMN "id" SERIAL NOT NULL;
ALTER TABLE "T" ADD CONSTRAINT "T_pkey" PRIMARY KEY ("id");
-- warning: keepRemoved leaves in place:
--   column T.code
