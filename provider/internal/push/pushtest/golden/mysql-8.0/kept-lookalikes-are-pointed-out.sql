CREATE TABLE `Customer` (
    `id` INTEGER NOT NULL,
    `name` VARCHAR(191) NOT NULL,
    PRIMARY KEY (`id`)
) DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci;
ALTER TABLE `T`
    ADD COLUMN `text` VARCHAR(191) NULL,
    ADD COLUMN `size` INTEGER NULL;
-- warning: T.text starts empty, and keepRemoved leaves T.body beside it. If that has its values, they are hidden: use renames: {"T.body": "T.text"}
-- warning: Customer starts empty, and keepRemoved leaves Client beside it. If that has its values, they are hidden: use renames: {"Client": "Customer"}
-- warning: keepRemoved leaves in place:
--   column T.body
--   table Client
