-- refused: permanent: what the database holds makes this push impossible, so it was not applied
--   remove PARKED from enum Stage of column Ticket.history   still used by 1 row
-- Update those rows first, or leave the enum value in place with keepRemoved: true
-- If it is only renamed:  @map("PARKED") on PAUSED in the schema, so that the database keeps its name
-- If it is now "PAUSED":  renames: {"Stage.PARKED": "Stage.PAUSED"}
ALTER TYPE "Stage" RENAME VALUE 'PARKED' TO 'PAUSED';
