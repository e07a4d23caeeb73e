-- refused: forbidden: this push would lose data, so nothing was changed
--   cast column T.a from VARCHAR(191) to VARCHAR(2)   2 values would change
-- To accept the loss:     acceptDataLossFor: ["T.a:cast"]   (acceptDataLoss: true accepts any)
UPDATE `T` SET `a` = LEFT(`a`, 2) WHERE CHAR_LENGTH(`a`) > 2;
ALTER TABLE `T` MODIFY `a` VARCHAR(2) NOT NULL;
-- warning: approved data loss: cast column T.a from VARCHAR(191) to VARCHAR(2) (2 values would change)
