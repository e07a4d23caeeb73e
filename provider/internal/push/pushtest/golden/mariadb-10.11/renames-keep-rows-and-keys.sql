RENAME TABLE `Person` TO `User`;
ALTER TABLE `User` RENAME COLUMN `fullName` TO `name`;
ALTER TABLE `User` RENAME INDEX `Person_fullName_key` TO `User_name_key`;
