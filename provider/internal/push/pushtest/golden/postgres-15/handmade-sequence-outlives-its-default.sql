-- refused: forbidden: this push would lose data, so nothing was changed
--   drop column U.n   sequence tickets
-- To leave it in place:   keepRemoved: true
-- To accept the loss:     acceptDataLossFor: ["U.n"]   (acceptDataLoss: true accepts any)
ALTER TABLE "U" DROP COLUMN "n";
ALTER TABLE "T" ALTER COLUMN "n" DROP DEFAULT;
-- warning: approved data loss: drop column U.n (sequence tickets)
