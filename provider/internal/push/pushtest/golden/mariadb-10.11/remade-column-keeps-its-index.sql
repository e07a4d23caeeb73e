-- refused: forbidden: this push would lose data, so nothing was changed
--   remake column T.a (no cast from INTEGER to DATETIME(3))   2 values
-- To accept the loss:     acceptDataLossFor: ["T.a"]   (acceptDataLoss: true accepts any)
ALTER TABLE `T`
    DROP INDEX `T_a_b_key`,
    DROP COLUMN `a`,
    ADD COLUMN `a` DATETIME(3) NULL,
    ADD UNIQUE INDEX `T_a_b_key`(`a`, `b`);
-- warning: approved data loss: remake column T.a (no cast from INTEGER to DATETIME(3)) (2 values)
