ALTER TABLE `Note` MODIFY `body` varchar(191) NOT NULL;
