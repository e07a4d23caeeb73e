package history

// script is a migration that is being run.
type script struct {
	Migration
	statements *statementList
	mask       masker
	// breaks are the statements before which the server has asked for a commit, and
	// lone are those that it has refused in a transaction.
	breaks, lone map[int]bool
	row          Row
	progress
	// committing says that the latest write got as far as its COMMIT, so a finished row is this deploy's work.
	committing bool
	// witnessed is what is known about a lone statement, while the row says that it is in doubt.
	witnessed *testimony
}

// progress is what the committed statements of a script have done.
type progress struct {
	// done is how many they are.
	done int
	// settings are what they have set, and lasting are those of them that reach later scripts.
	settings, lasting []Statement
	// lingering is the first of them that left something in its connection.
	lingering *Statement
	// leavesState says that a later script may need what one of them left there.
	leavesState bool
}

type testimony struct {
	logs string
	done int
}

// step is the statements from one place up to another.
type step struct {
	from, to int
	// begin is the place of the script's own BEGIN or first Local statement, or else to.
	begin          int
	alone, discard bool
}

// next groups statements as a server does that is sent a whole script: all up to a COMMIT or a
// ROLLBACK is one transaction, even what comes before the BEGIN.
func (s *script) next() step {
	from, begin := s.done, s.statements.count
	until := func(to int) step { return step{from: from, to: to, begin: min(begin, to)} }
	for i, statement := range s.statements.notable(from, s.statements.count) {
		alone, explicit := statement.Role == Alone || s.lone[i], begin < i
		switch {
		case statement.Role == Commit, statement.Role == Rollback:
			found := until(i + 1)
			found.discard = statement.Role == Rollback
			return found
		case explicit:
		case i > from && (s.breaks[i] || alone || statement.Role == Begin && statement.Early):
			return until(i)
		case alone:
			return step{from: i, to: i + 1, alone: true}
		case statement.Role == Begin, statement.Local:
			begin = i
		}
	}
	return until(s.statements.count)
}

// atomic reports whether the whole script can run in the transaction that holds the lock.
func (s *script) atomic() bool {
	if first := s.next(); first.from > 0 || first.to < s.statements.count || first.alone || first.discard {
		return false
	}
	for _, statement := range s.statements.notable(0, s.statements.count) {
		if statement.Early {
			return false
		}
	}
	return true
}

// regroup applies a remedy to a rejected statement, and reports whether that changed the step.
// A transaction that the script asked for is never broken up.
func (s *script) regroup(failed step, at int, remedy Remedy) bool {
	switch {
	case remedy == RunAlone && at < failed.begin && s.statements.at(at).Copy == nil:
		s.lone[at] = true
	case remedy == CommitFirst && min(at, failed.begin) > failed.from:
		at = min(at, failed.begin)
		s.breaks[at] = true
	default:
		return false
	}
	s.statements.note(at)
	return true
}

// advanceTo takes the statements before a place as committed.
func (s *script) advanceTo(done int) {
	settings, lasting := s.settings, s.lasting
	for _, statement := range s.statements.notable(s.done, done) {
		if statement.Lingers {
			if s.leavesState = s.leavesState || statement.Scope != ForScript; s.lingering == nil {
				s.lingering = new(statement)
			}
			continue
		}
		switch {
		case statement.Role == Rollback:
			s.settings, s.lasting = settings, lasting
		case statement.Scope == ForDeploy:
			s.settings, s.lasting = withSettings(s.settings, statement), withSettings(s.lasting, statement)
		case statement.Scope == ForScript:
			s.settings = withSettings(s.settings, statement)
		case statement.Role == Commit, statement.Role == Alone:
			settings, lasting = s.settings, s.lasting
		}
	}
	s.done = done
}
