-- refused: forbidden: this push would lose data, so nothing was changed
--   drop column User.nickname   1,204 values
-- To leave it in place:   keepRemoved: true
-- To accept the loss:     acceptDataLossFor: ["User.nickname"]   (acceptDataLoss: true accepts any)
-- If it is only renamed:  @map("nickname") on handle in the schema, so that the database keeps its name
-- If it is now "handle":  renames: {"User.nickname": "User.handle"}
ALTER TABLE "User"
    DROP COLUMN "nickname",
    DROP COLUMN "age",
    DROP COLUMN "unused";
ALTER TABLE "User" ADD COLUMN "handle" TEXT;
-- warning: approved data loss: drop column User.nickname (1,204 values)
-- warning: approved data loss: drop column User.age (602 values)
-- warning: acceptDataLossFor: "Gone" matches no loss in this push, and can be removed
