package history

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// survey is a history held against the folder.
type survey struct {
	Exists bool
	// ids are those of the history's rows, and count is how many rows it has by now.
	ids   map[string]bool
	count int
	// baseline is to be recorded without running, and pending to be run.
	baseline, pending []Migration
	// begun is the row of the first pending migration, if it can go on from statement resumeAt.
	begun           *Row
	resumeAt        int
	warnings, drift []string
	refusal         error
}

func (r Row) open() bool { return !r.Finished && !r.RolledBack }

// read looks for tables in other namespaces only while no migration is recorded.
func (d *Deploy) read(ctx context.Context, db session.Session) (State, error) {
	state, err := d.dialect.ReadHistory(ctx, db)
	recorded := slices.ContainsFunc(state.Rows, func(row Row) bool { return !row.RolledBack })
	if namespaced, is := d.dialect.(Namespaced); is && err == nil && !state.Filled && !recorded {
		state.Filled, err = namespaced.FilledElsewhere(ctx, db, d.folder.Migrations)
	}
	return state, err
}

type historyReader func(context.Context, session.Session) (State, error)

// review surveys the history, and learns from it the fate of a commit whose answer was lost.
//
// Reading all of it before each script would take time in the square of their number. While no migration is under way,
// whoever else deploys must add a row. So if the rows are as many as this deploy left, its last survey still holds.
func (d *Deploy) review(ctx context.Context, db session.Session, read historyReader) (survey, error) {
	if known := d.known; known != nil && known.begun == nil && known.refusal == nil {
		if count, err := d.dialect.CountHistory(ctx, db); err != nil || count == known.count {
			return *known, err
		}
	}
	d.known = nil
	state, err := read(ctx, db)
	if err != nil {
		return survey{}, err
	}
	if s := d.current; s != nil && s.committing &&
		slices.ContainsFunc(state.Rows, func(row Row) bool { return row.ID == s.row.ID && row.Finished }) {
		d.finish(s)
	}
	found := d.survey(state)
	d.known, d.findings = &found, found.warnings
	return found, nil
}

// after is the survey once its first pending script is applied. It is nil if that script may have edited the history.
func (s *survey) after(applied *script) *survey {
	if s == nil || sqlscan.Mentions(applied.Script, strings.TrimPrefix(Table, "_")) {
		return nil
	}
	next := *s
	if next.begun == nil {
		next.count++
	}
	next.pending, next.begun, next.resumeAt = s.pending[1:], nil, 0
	return &next
}

func (d *Deploy) survey(state State) survey {
	s := survey{Exists: state.Exists, ids: make(map[string]bool, len(state.Rows)), count: len(state.Rows)}
	live := make(map[string]Row, len(state.Rows))
	var failed []Row
	for _, row := range state.Rows {
		if s.ids[row.ID] = true; row.open() {
			failed = append(failed, row)
		}
		if !row.RolledBack {
			live[row.Name] = row
		}
	}
	migrations := d.folder.Migrations
	switch {
	case state.Filled && len(live) == 0 && d.options.Baseline != "":
		end := d.folder.index(d.options.Baseline) + 1
		s.baseline, migrations = migrations[:end], migrations[end:]
	case state.Filled && !state.Exists:
		s.refusal = needsBaseline()
	}
	for _, m := range migrations {
		row, recorded := live[m.Name]
		delete(live, m.Name)
		switch {
		case !recorded:
			s.pending = append(s.pending, m)
			s.drift = append(s.drift, comment(m.Name+" has not been applied"))
		case row.open():
			if at, known := d.resumePoint(row); known && len(failed) == 1 && m.matches(row.Checksum) {
				s.begun, s.resumeAt, failed = &row, at, nil
				s.pending = slices.Insert(s.pending, 0, m)
				s.drift = append(s.drift, comment(m.Name+" has been applied in part"))
			}
		case !m.matches(row.Checksum):
			s.warnings = append(s.warnings,
				fmt.Sprintf("Migration %s was edited after it was applied. The edit will not be run: put it in a new migration.", m.Name))
			s.drift = append(s.drift, comment(m.Name+" was edited after it was applied"))
		}
	}
	var absent []string
	for name, row := range live {
		if row.Finished {
			absent = append(absent, name)
		}
	}
	if slices.Sort(absent); len(absent) > 0 {
		s.warnings = append(s.warnings, "The database has migrations that the folder lacks: "+strings.Join(absent, ", "))
	}
	for _, row := range failed {
		s.drift = append(s.drift, comment(row.Name+" failed"))
	}
	if len(failed) > 0 {
		s.refusal = d.earlierFailure(failed)
	}
	return s
}

// resumePoint is the number of statements that an unfinished row's script has behind it, if that is certain.
func (d *Deploy) resumePoint(row Row) (at int, known bool) {
	if s := d.current; s != nil && s.row.ID == row.ID && s.witnessed != nil && s.witnessed.logs == row.Logs {
		return s.witnessed.done, true
	}
	_, err := fmt.Sscanf(row.Logs, pausedFormat, &at)
	return at, err == nil && at >= 0
}

// newRow derives the id from the name and the rows so far. So two deploys that both took a
// migration for pending, as when a lock is lost, collide on the primary key.
func (s survey) newRow(m Migration) Row {
	for n := 0; ; n++ {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", n, m.Name))
		sum[6], sum[8] = sum[6]&0x0f|0x40, sum[8]&0x3f|0x80
		id := fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
		if !s.ids[id] {
			return Row{ID: id, Name: m.Name, Checksum: m.Checksum, New: true}
		}
	}
}

// markedApplied is the row of a migration that is recorded without being run.
func (s survey) markedApplied(m Migration) Row {
	row := s.newRow(m)
	row.Finished = true
	return row
}
