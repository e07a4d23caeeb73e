package history

// Format is one migration tool's way of running a folder that has been read. Settings that only it has are fields of the value.
type Format interface {
	// Split cuts a migration into statements. It is given the dialect's splitter, which it may call on all or part of the script.
	Split(m Migration, split func(sql string) Splitter) Splitter
	// Transactions says how a migration's statements are grouped.
	Transactions(m Migration) TransactionRule
	// NewLedger returns the ledger for one deploy of the folder. It does no I/O.
	NewLedger(*Folder) Ledger
}

// TransactionRule is how a script's statements are grouped. Under either rule, the script's own BEGIN and COMMIT hold.
type TransactionRule int

const (
	// FewestTransactions runs the script as one transaction, and divides it only where the server requires that.
	FewestTransactions TransactionRule = iota
	// NoTransaction runs each statement by itself.
	NoTransaction
)
