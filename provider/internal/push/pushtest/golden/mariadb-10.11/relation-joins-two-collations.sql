ALTER TABLE `Order` DROP FOREIGN KEY `Order_partId_fkey`;
CREATE TABLE `Zone` (
    `id` VARCHAR(191) COLLATE utf8mb4_bin NOT NULL,
    PRIMARY KEY (`id`)
) DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci;
ALTER TABLE `Order` MODIFY `partId` varchar(191) COLLATE latin1_swedish_ci NOT NULL;
ALTER TABLE `Part` MODIFY `makerId` varchar(191) COLLATE latin1_swedish_ci NOT NULL;
ALTER TABLE `Order`
    ADD CONSTRAINT `Order_partId_fkey` FOREIGN KEY (`partId`) REFERENCES `Part`(`makerId`) ON DELETE RESTRICT ON UPDATE CASCADE,
    ADD CONSTRAINT `Order_zoneId_fkey` FOREIGN KEY (`zoneId`) REFERENCES `Zone`(`id`) ON DELETE SET NULL ON UPDATE CASCADE;
ALTER TABLE `Part` ADD CONSTRAINT `Part_makerId_fkey` FOREIGN KEY (`makerId`) REFERENCES `Maker`(`id`) ON DELETE RESTRICT ON UPDATE CASCADE;
-- warning: column Part.makerId takes the collation latin1_swedish_ci, which a foreign key needs
-- warning: column Order.partId takes the collation latin1_swedish_ci, which a foreign key needs
