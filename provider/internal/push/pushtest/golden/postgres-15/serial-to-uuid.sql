-- refused: forbidden: this push would lose data, so nothing was changed
--   remake column A.id (no cast from INTEGER to UUID)    2 values
--   remake column B.aId (no cast from INTEGER to UUID)   1 value
-- To accept the loss:     acceptDataLossFor: ["A.id", "B.aId"]   (acceptDataLoss: true accepts any)
ALTER TABLE "B" DROP CONSTRAINT "B_aId_fkey";
ALTER TABLE "A"
    ALTER COLUMN "id" DROP DEFAULT,
    ALTER COLUMN "id" TYPE UUID USING gen_random_uuid(),
    ALTER COLUMN "id" SET DEFAULT gen_random_uuid();
DROP SEQUENCE "A_id_seq";
ALTER TABLE "B" ALTER COLUMN "aId" TYPE UUID USING NULL;
ALTER TABLE "B" ADD CONSTRAINT "B_aId_fkey" FOREIGN KEY ("aId") REFERENCES "A"("id") ON DELETE SET NULL ON UPDATE CASCADE;
-- warning: approved data loss: remake column A.id (no cast from INTEGER to UUID) (2 values)
-- warning: approved data loss: remake column B.aId (no cast from INTEGER to UUID) (1 value)
