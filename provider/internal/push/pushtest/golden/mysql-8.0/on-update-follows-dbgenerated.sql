ALTER TABLE `T`
    MODIFY `removed` datetime(3) NOT NULL DEFAULT NOW(3),
    MODIFY `added` datetime(3) NULL DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP(3);
-- warning: column T.removed loses its ON UPDATE CURRENT_TIMESTAMP
