-- refused: forbidden: this push would lose data, so nothing was changed
--   replace index User.User_email_key   it was made by hand, and the schema needs its name
-- To accept the loss:     acceptDataLossFor: ["User.User_email_key"]   (acceptDataLoss: true accepts any)
DROP INDEX "User_email_key";
CREATE UNIQUE INDEX "User_email_key" ON "User"("email");
-- warning: approved data loss: replace index User.User_email_key (it was made by hand, and the schema needs its name)
