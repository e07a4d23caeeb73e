ALTER TABLE `T`
    DROP PRIMARY KEY,
    MODIFY `id` int(11) NULL,
    MODIFY `pId` int(11) NULL,
    MODIFY `e` ENUM('A', 'C', 'B') NOT NULL,
    ADD PRIMARY KEY (`code`);
-- warning: keepRemoved leaves in place:
--   column T.id
--   column T.pId
--   enum value E.B in T.e
