-- refused: forbidden: this push would lose data, so nothing was changed
--   cast column Item.code from VARCHAR(191) to INTEGER   1 value would change
-- To accept the loss:     acceptDataLossFor: ["Item.code:cast"]   (acceptDataLoss: true accepts any)
ALTER TABLE `Item` MODIFY `code` INTEGER NOT NULL;
-- warning: approved data loss: cast column Item.code from VARCHAR(191) to INTEGER (1 value would change)
