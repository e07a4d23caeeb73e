-- refused: forbidden: this push would lose data, so nothing was changed
--   cast column Item.code from TEXT to INTEGER   1 value would change
-- To accept the loss:     acceptDataLossFor: ["Item.code:cast"]   (acceptDataLoss: true accepts any)
ALTER TABLE "Item" ALTER COLUMN "code" TYPE INTEGER USING "code"::INTEGER;
-- warning: approved data loss: cast column Item.code from TEXT to INTEGER (1 value would change)
