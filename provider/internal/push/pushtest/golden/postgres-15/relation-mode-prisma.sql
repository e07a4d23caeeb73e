ALTER TABLE "Node" DROP CONSTRAINT "Node_parentId_fkey";
ALTER TABLE "_links" DROP CONSTRAINT "_links_A_fkey";
ALTER TABLE "_links" DROP CONSTRAINT "_links_B_fkey";
