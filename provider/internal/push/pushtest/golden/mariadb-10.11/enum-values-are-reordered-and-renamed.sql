-- refused: permanent: what the database holds makes this push impossible, so it was not applied
--   remove old, small from enum E of column T.e   still used by 2 rows
-- Update those rows first, or leave the enum value in place with keepRemoved: true
ALTER TABLE `T` MODIFY `e` ENUM('A', 'old', 'small', 'fresh', 'dbmigrate_renaming') NOT NULL DEFAULT 'old';
UPDATE `T` SET `e` = 'fresh', `at` = `at` WHERE `e` = 'old';
ALTER TABLE `T` MODIFY `e` ENUM('SMALL', 'fresh', 'A') NOT NULL DEFAULT 'fresh';
