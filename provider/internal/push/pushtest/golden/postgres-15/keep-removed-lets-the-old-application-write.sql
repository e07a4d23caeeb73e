DROP INDEX "User_seat_key";
ALTER TABLE "User"
    ALTER COLUMN "phone" DROP NOT NULL,
    ALTER COLUMN "seat" DROP NOT NULL,
    ALTER COLUMN "teamId" DROP NOT NULL;
-- warning: keepRemoved leaves in place:
--   enum value Role.ADMIN
--   column User.phone
--   column User.seat
--   column User.teamId
--   table Team
