ALTER TABLE `T`
    DROP PRIMARY KEY,
    MODIFY `id` int NULL,
    MODIFY `pId` int NULL,
    MODIFY `e` ENUM('A', 'C', 'B') NOT NULL,
    ADD PRIMARY KEY (`code`);
-- warning: keepRemoved leaves in place:
--   column T.id
--   column T.pId
--   enum value E.B in T.e
