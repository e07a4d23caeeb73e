package mysql_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// wholeStatements are each one statement, and run in this order on both servers.
var wholeStatements = []string{
	"CREATE TABLE t (`a;\\` int, begin int, end int, event int, note text COMMENT 'it\\'s; ''so''')",
	"INSERT INTO t (note) VALUES (\"a;\\\"\"), ('\\\\') # ; '\n , (1--1) -- ; \"\n , (/* ; ' */ 2)",
	"/*!40101 SET @a = ';' */",
	"CREATE TRIGGER one BEFORE INSERT ON t FOR EACH ROW SET NEW.end = IF(NEW.begin, 1, CASE WHEN 1 THEN IF(1, 2, 3) END)",
	"CREATE DEFINER = CURRENT_USER() TRIGGER two BEFORE INSERT ON t FOR EACH ROW FOLLOWS one " +
		"IF NEW.end THEN SET NEW.end = 1; ELSE SET NEW.end = 2; END IF",
	"/*!50003 CREATE*/ /*!50003 TRIGGER three BEFORE UPDATE ON t FOR EACH ROW BEGIN SET @a = 1; END */",
	"CREATE FUNCTION f(begin int) RETURNS varchar(9) CHARACTER SET utf8mb4 DETERMINISTIC BEGIN RETURN REPEAT('a', 2); END",
	"CREATE EVENT e ON SCHEDULE EVERY 1 DAY DISABLE DO BEGIN DO 1; DO IF(1, 2, 3); END",
	`CREATE PROCEDURE p(n decimal(5, 2)) COMMENT 'BEGIN' outermost: BEGIN
  DECLARE CONTINUE HANDLER FOR SQLSTATE '23000', NOT FOUND BEGIN END;
  DECLARE EXIT HANDLER FOR SQLEXCEPTION IF n THEN RESIGNAL; END IF;
  DROP TABLE IF EXISTS u;
  SELECT begin, end, CASE WHEN end THEN 1 END FROM t FOR UPDATE;
  again: LOOP IF (n > 1) THEN LEAVE again; ELSEIF n THEN BEGIN SET n := 2; END; END IF; END LOOP again;
  WHILE n DO REPEAT SET n = 0; UNTIL CASE n WHEN 0 THEN 1 END END REPEAT; END WHILE;
  CASE n WHEN 1 THEN IF n THEN DO 1; END IF; ELSE BEGIN END; END CASE;
END outermost`,
	"ALTER TABLE t CHANGE event event int, ADD (x int), ADD KEY (begin)",
}

func splitAll(script string) (statements []history.Statement, err error) {
	for statement, err := range history.Statements(mysql.Dialect{}.Split(script, catalog.Name{})) {
		if err != nil {
			return nil, err
		}
		statements = append(statements, statement)
	}
	return statements, nil
}

func splitSQL(t *testing.T, script string) (texts []string) {
	statements, err := splitAll(script)
	require.NoError(t, err, script)
	for _, statement := range statements {
		texts = append(texts, statement.SQL)
	}
	return texts
}

func TestSplitFindsTheEndOfEachStatement(t *testing.T) {
	assert.Equal(t, wholeStatements, splitSQL(t, strings.Join(wholeStatements, ";;\r\n-- next;\r\n")+"; # end"))
	assert.Equal(t, append(wholeStatements, "DO 1", "DO 2"),
		splitSQL(t, "/*M!999999\\- sandbox */\ndelimiter $$\r\n"+strings.Join(wholeStatements, "$$\n")+";$$\nDELIMITER ;\nDO 1; DO 2"))
	assert.Len(t, splitSQL(t, "BEGIN NOT ATOMIC IF 1 THEN DO 1; END IF; END; IF 1 THEN DO 1; END IF; FOR i IN 1..2 DO DO 1; END FOR; DO 1"), 4)
	assert.Len(t, splitSQL(t, `SET sql_mode = 'NO_BACKSLASH_ESCAPES'; DO '\'; DO 1`), 3)
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		dbtest.Exec(t, server.NewDatabase(t), strings.Join(wholeStatements, ";\n"))
	})
}

func TestSplitSpellsOutImplicitCommits(t *testing.T) {
	statements, err := splitAll("BEGIN; DELETE FROM t;\nDROP TABLE t; COMMIT; SET @a = 1; SET autocommit = 1; " +
		"CALL p(); START TRANSACTION; CALL p(); ROLLBACK")
	require.NoError(t, err)
	var kinds []history.Kind
	for _, statement := range statements {
		kinds = append(kinds, statement.Kind)
	}
	assert.Equal(t, []history.Kind{
		history.Begin, history.Plain, history.Commit, history.Alone, history.Plain, history.Alone, history.Alone,
		history.Begin, history.Plain, history.Rollback,
	}, kinds)
	assert.Equal(t, 2, statements[3].Line)
}

func TestSplitRefusesWhatItCannotRun(t *testing.T) {
	for _, script := range []string{
		"DO 1;\nDO 'a", "\n/* a", "\n/*! DO 1", "\nCREATE PROCEDURE p() BEGIN DO 1;", "BEGIN; DROP TABLE t;\nROLLBACK",
	} {
		_, err := splitAll(script)
		assert.ErrorContains(t, err, "line 2", script)
	}
}

func FuzzSplitKeepsTheScriptsTextInOrder(f *testing.F) {
	for _, statement := range wholeStatements {
		f.Add("DELIMITER //\n" + statement + "//\nDELIMITER ;\nBEGIN;" + statement)
	}
	f.Fuzz(func(t *testing.T, script string) {
		statements, _ := splitAll(script)
		script, _ = sqlscan.MySQL.EndCommentsWithLF(script)
		for _, statement := range statements {
			var found bool
			_, script, found = strings.Cut(script, statement.SQL)
			require.True(t, found)
			require.Equal(t, statement.Kind != history.Plain && statement.Kind != history.Alone, statement.SQL == "")
		}
	})
}
