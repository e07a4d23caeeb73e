ALTER TABLE `Note` MODIFY `body` varchar(191) NULL;
-- warning: keepRemoved leaves in place:
--   column Note.body
--   table Old
