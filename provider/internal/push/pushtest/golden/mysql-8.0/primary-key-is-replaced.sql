ALTER TABLE `U`
    DROP PRIMARY KEY,
    ADD COLUMN `id` INTEGER NOT NULL AUTO_INCREMENT,
    ADD PRIMARY KEY (`id`);
ALTER TABLE `T`
    DROP PRIMARY KEY,
    ADD PRIMARY KEY (`code`),
    DROP COLUMN `id`;
-- warning: approved data loss: drop column T.id (1 value)
