ALTER INDEX "one" RENAME TO "dbmigrate_old_7692c3ad3540";
ALTER INDEX "two" RENAME TO "dbmigrate_old_3fc4ccfe7458";
ALTER INDEX "dbmigrate_old_7692c3ad3540" RENAME TO "two";
ALTER INDEX "dbmigrate_old_3fc4ccfe7458" RENAME TO "one";
