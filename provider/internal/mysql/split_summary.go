package mysql

import (
	"slices"
	"strings"
)

// A SET of one of aloneSettings commits, cannot be rolled back, or is refused in a transaction.
var aloneSettings = strings.Fields(`AUTOCOMMIT PASSWORD ROLE STATEMENT GLOBAL PERSIST PERSIST_ONLY TRANSACTION
	SQL_LOG_BIN BINLOG_FORMAT GTID_NEXT`)

// summary is what must be known of a statement's words. It does not keep them all, as one INSERT may have millions.
type summary struct {
	nesting
	hasVariable, hasComma, hasSelect bool
	// These two are set only for a SET: of one of aloneSettings, and of sql_mode.
	runsAlone, setsMode bool
}

func (s *summary) add(word string) {
	s.nesting.add(word)
	s.hasVariable = s.hasVariable || word[0] == '@'
	s.hasComma = s.hasComma || word == ","
	s.hasSelect = s.hasSelect || word == "SELECT"
	if s.words[0] == "SET" {
		name := strings.TrimLeft(word, "@.")
		s.runsAlone = s.runsAlone || slices.Contains(aloneSettings, name)
		s.setsMode = s.setsMode || name == "SQL_MODE"
	}
}
