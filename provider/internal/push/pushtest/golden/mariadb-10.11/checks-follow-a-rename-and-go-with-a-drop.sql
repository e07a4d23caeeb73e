-- refused: forbidden: this push would lose data, so nothing was changed
--   drop column T.c   check ordered
-- To leave it in place:   keepRemoved: true
-- To accept the loss:     acceptDataLossFor: ["T.c"]   (acceptDataLoss: true accepts any)
ALTER TABLE `T`
    RENAME COLUMN `a` TO `b`,
    RENAME COLUMN `name` TO `Name`,
    RENAME COLUMN `j` TO `k`;
ALTER TABLE `T`
    DROP CONSTRAINT `ordered`,
    DROP COLUMN `c`;
-- warning: approved data loss: drop column T.c (check ordered)
