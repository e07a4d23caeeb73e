package failure

import "github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"

// Prisma's codes for the failures that more than one package raises or acts on.
const (
	CodeCredentials  = "P1000"
	CodeUnreachable  = "P1001"
	CodeTimedOut     = "P1002"
	CodeNoDatabase   = "P1003"
	CodeQueryTimeout = "P1008"
	CodeDenied       = "P1010"
	CodeTLS          = "P1011"
	CodeBadURL       = "P1013"
	CodeClosed       = "P1017"
)

// Unreachable is the failure of a server that does not answer, or answers that it is starting.
func Unreachable(address, why string) *Error {
	e := New(Transient, CodeUnreachable, "Can't reach database server at %s: %s", address, why)
	e.Asleep = true
	return e.WithHint("Check the host and port, and that this machine has a network path to the server.")
}

// CodeBlocked is the code that Prisma's client gives to a transaction that others' locks made fail.
const CodeBlocked = "P2034"

// Blocked is the failure of a statement that gave up its place in the queue for a lock. who may be empty.
func Blocked(who string) *Error {
	e := New(Transient, CodeBlocked, "Gave way after waiting lockTimeout for a lock")
	if e.Waiting = true; who != "" {
		e.Message += "; in the way: " + who
	}
	return e.WithHint("End that transaction, or let the migration queue for longer with %s.", input.LockTimeout)
}

// HasCode reports whether err is classified with the code. err may be nil.
func HasCode(err error, code string) bool {
	return err != nil && From(err).Code == code
}
