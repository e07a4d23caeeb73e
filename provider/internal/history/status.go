package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// historyUnchanged reports whether the known status still holds. Reading the whole history before each script
// would take time in the square of their number, so only the table's revision is asked for.
func (a *attempt) historyUnchanged(ctx context.Context) (bool, error) {
	if a.known == nil || a.known.Refusal != nil || len(a.known.Baseline)+len(a.known.mended) > 0 {
		return false, nil
	}
	// A script that is under way changes its record in place, which a revision need not show.
	if len(a.known.Pending) > 0 && a.known.Pending[0].Begun != nil {
		return false, nil
	}
	results, err := a.db.Query(ctx, a.afterReset([]string{a.table.RevisionQuery})...)
	if err != nil || results[len(results)-1].Value() != a.known.Revision {
		a.known = nil
	}
	return a.known != nil, err
}

// readStatus reads the history and compares it with the folder. That also settles a commit whose answer was lost.
func (a *attempt) readStatus(ctx context.Context) (State, *Status, error) {
	a.known = nil
	state, err := a.readState(ctx)
	if err != nil {
		return state, nil, err
	}
	a.settleChain(state)
	if s := a.current; s != nil && s.commitUnanswered &&
		slices.ContainsFunc(state.Records, func(r Record) bool { return r.ID == s.RecordID && r.Outcome == Applied }) {
		a.finish(s)
	}
	status := a.compare(state)
	a.known = &status
	for _, warning := range status.warnings() {
		a.warn(warning)
	}
	return state, a.known, nil
}

func (a *attempt) readState(ctx context.Context) (state State, err error) {
	if state.TableExists, err = a.server.HasTable(ctx, a.db, a.table.Name); state.TableExists {
		state.Records, err = a.ledger.ReadRecords(ctx, a.db)
	}
	if err == nil && !slices.ContainsFunc(state.Records, func(r Record) bool { return r.Outcome == Applied }) {
		state.HasUserTables, err = a.server.HasUserTables(ctx, a.db, a.table.Name)
	}
	for i, record := range state.Records {
		// Version 1 wrote that a script had changed nothing without asking this.
		if record.Note.Stage == FailedCleanly && record.Note.version1 && !a.server.RollsBackWhole(ctx, a.db) {
			state.Records[i].Note.Stage = Failed
		}
	}
	return state, err
}

// compare asks the ledger what is pending, and adds what only this deploy knows.
func (a *attempt) compare(state State) Status {
	for i := range state.Records {
		if record := &state.Records[i]; record.Outcome == Unfinished {
			record.resumeAt, record.Resumable = a.resumePoint(*record)
		}
	}
	status := a.askLedger(state)
	mended, err := a.mendings(status.Failed)
	if len(mended) > 0 {
		status = a.askLedger(mendedState(state, mended))
	}
	status.mended, status.Warnings = mended, append(status.Warnings, a.idleEntries(mended)...)
	if len(status.Failed) > 0 {
		status.Refusal = a.earlierFailure(status.Failed)
	}
	outcome := "nothing was changed"
	if len(a.applied.Migrations) > 0 {
		outcome = "it was stopped"
	}
	status.Refusal = cmp.Or(err, status.Refusal, a.options.Limits.CheckChanges(status.changes(), outcome))
	return status
}

func (a *attempt) askLedger(state State) Status {
	state.HasUserTables = state.HasUserTables && !slices.ContainsFunc(state.Records, func(r Record) bool { return r.Outcome != RolledBack })
	status := a.ledger.Compare(state, a.options.Baseline)
	status.Pending = slices.DeleteFunc(status.Pending, func(p Pending) bool { return p.Callback && a.callbacksRun[p.RecordID] })
	return status
}

// resumePoint returns how many statements of an unfinished record's script have committed, if that is certain.
func (a *attempt) resumePoint(record Record) (committed int, certain bool) {
	if s, note := a.current, record.Note; s != nil && s.RecordID == record.ID && s.ownsRecord {
		sawItsOutcome := note.Stage == Running && s.lastAlone != nil && s.lastAlone.index == note.Committed
		if sawItsOutcome || !a.table.KeepsNotes {
			return s.seenCommitted(), true
		}
	}
	return record.Note.Committed, record.Note.Stage == Paused
}

// statusAfter is the known status once its first pending script is applied. It is nil if that script may have edited the history.
func (a *attempt) statusAfter(applied *script) *Status {
	if a.known == nil || a.mayEditHistory(applied) {
		return nil
	}
	next := *a.known
	next.Pending, next.Revision = next.Pending[1:], applied.Revision
	return &next
}

func (a *attempt) mayEditHistory(s *script) bool {
	// Mentions takes a word in lower case that starts with a letter.
	word := strings.TrimLeftFunc(strings.ToLower(a.table.Name.Name), func(r rune) bool { return r < 'a' || r > 'z' })
	return word == "" || sqlscan.Mentions(s.Script, word)
}
