package mysql

import (
	"slices"
	"strings"
)

// loneSettings commit, outlast a rollback for others, or are refused in a transaction.
var loneSettings = strings.Fields(`AUTOCOMMIT PASSWORD ROLE STATEMENT GLOBAL PERSIST PERSIST_ONLY TRANSACTION
	SQL_LOG_BIN BINLOG_FORMAT GTID_NEXT`)

// summary is what must be known of a statement's words. It does not keep them all, as one INSERT may have millions.
type summary struct {
	nesting
	hasVariable, hasComma, hasSelect bool
	// These two are known only of a SET.
	setsAlone, setsMode bool
}

func (s *summary) add(word string) {
	s.nesting.add(word)
	s.hasVariable = s.hasVariable || word[0] == '@'
	s.hasComma = s.hasComma || word == ","
	s.hasSelect = s.hasSelect || word == "SELECT"
	if s.words[0] == "SET" {
		name := strings.TrimLeft(word, "@.")
		s.setsAlone = s.setsAlone || slices.Contains(loneSettings, name)
		s.setsMode = s.setsMode || name == "SQL_MODE"
	}
}
