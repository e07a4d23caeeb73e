ALTER TABLE "Person" RENAME TO "Member";
ALTER TABLE "_PersonToTag" RENAME TO "_MemberToTag";
ALTER INDEX "Person_pkey" RENAME TO "Member_pkey";
ALTER INDEX "_PersonToTag_AB_pkey" RENAME TO "_MemberToTag_AB_pkey";
ALTER INDEX "_PersonToTag_B_index" RENAME TO "_MemberToTag_B_index";
