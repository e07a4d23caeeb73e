package locate

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/backend"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const (
	// headStart is how long a host may stay silent before the next one is tried beside it.
	headStart = time.Second
	// probeLogin bounds a probe's login. It is never broken off, since MySQL counts such logins against the client.
	probeLogin = 3 * time.Second
)

// failover is the Transport of a URL that lists several hosts, or says which kind of server it wants.
// A session stays with the host that it was opened on, and so do its forks.
type failover struct {
	hosts []*Target
	// wanted is target_session_attrs.
	wanted string
	// roleQuery gives one row: whether the server is a standby, and whether it is read-only, as 0 or 1.
	roleQuery string
}

var _ backend.Transport = (*failover)(nil)

// login is how the login at one host ended.
type login struct {
	host *Target
	db   session.Session
	// isWanted says that the server is of the wanted kind.
	isWanted bool
	err      error
}

type opener func(backend.Transport, context.Context) (session.Session, error)

func (f *failover) String() string {
	addresses := make([]string, len(f.hosts))
	for i, host := range f.hosts {
		addresses[i] = host.Server
	}
	return strings.Join(addresses, ",")
}

func (f *failover) Connect(ctx context.Context) (session.Session, error) {
	chosen := f.choose(ctx, backend.Transport.Connect)
	return chosen.db, chosen.err
}

func (f *failover) ConnectToServer(ctx context.Context) (session.Session, error) {
	chosen := f.choose(ctx, backend.Transport.ConnectToServer)
	return chosen.db, chosen.err
}

// Create works through the session, so any host's transport will do.
func (f *failover) Create(ctx context.Context, server session.Session) (bool, error) {
	return f.hosts[0].Create(ctx, server)
}

func (f *failover) Probe(ctx context.Context) bool { return f.anyHost(ctx, backend.Transport.Probe) }
func (f *failover) ProbeWrite(ctx context.Context) bool {
	return f.anyHost(ctx, backend.Transport.ProbeWrite)
}

// current returns the host to give to a program that takes only one.
func (f *failover) current(ctx context.Context) (*Target, error) {
	chosen := f.choose(ctx, backend.Transport.Connect)
	if failure.HasCode(chosen.err, failure.CodeNoDatabase) {
		chosen = f.choose(ctx, backend.Transport.ConnectToServer)
	}
	chosen.close(ctx)
	return chosen.host, chosen.err
}

func (l login) close(ctx context.Context) {
	if l.db != nil {
		l.db.Close(ctx)
	}
}

func (f *failover) logIn(ctx context.Context, host *Target, open opener) login {
	db, err := open(host.Transport, ctx)
	if err != nil {
		return login{host: host, err: err}
	}
	found, err := db.Query(ctx, f.roleQuery)
	if err != nil {
		db.Close(ctx)
		return login{host: host, err: err}
	}
	standby, readOnly := found[0][0][0] == "1", found[0][0][1] == "1"
	// Where libpq takes any server, a migration needs the writable one: MySQL lets an administrator change a replica.
	isWanted := map[string]bool{
		"": !readOnly, connection.ReadWrite: !readOnly, connection.ReadOnly: readOnly,
		connection.Primary: !standby, connection.Standby: standby, connection.PreferStandby: standby,
	}
	return login{host: host, db: db, isWanted: isWanted[f.wanted]}
}

// choose tries the hosts in order. As in libpq, a rejected login ends the search.
func (f *failover) choose(ctx context.Context, open opener) login {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	logins := make(chan login)
	start := func(host *Target) {
		ended := f.logIn(ctx, host, open)
		select {
		case logins <- ended:
		case <-ctx.Done():
			ended.close(ctx)
		}
	}
	// fallback is the answer if no better one comes: a primary for prefer-standby, or else that the database is missing.
	var fallback login
	var failures []error
	for started, ended := 0, 0; ended < len(f.hosts); {
		if started < len(f.hosts) {
			go start(f.hosts[started])
			started++
		}
		select {
		case <-ctx.Done():
			fallback.close(ctx)
			return login{err: failure.Unreachable(f.String(), session.NetworkFault(ctx.Err()))}
		case <-time.After(headStart):
			if started == len(f.hosts) && fallback.host != nil {
				return fallback
			}
		case tried := <-logins:
			ended++
			switch {
			case tried.isWanted, tried.rejected():
				fallback.close(ctx)
				return tried
			case failure.HasCode(tried.err, failure.CodeNoDatabase):
				fallback = cmp.Or(fallback, tried)
			case tried.err != nil:
				failures = append(failures, tried.err)
			case fallback.db == nil && f.wanted == connection.PreferStandby:
				fallback = tried
			default:
				tried.close(ctx)
				failures = append(failures, f.wrongKind(tried.host))
			}
		}
	}
	if fallback.host != nil {
		return fallback
	}
	return login{err: noHost(failures)}
}

// rejected leaves out a missing database, since a standby may not have replayed its creation yet.
func (l login) rejected() bool {
	return l.err != nil && failure.From(l.err).Kind != failure.Transient && !failure.HasCode(l.err, failure.CodeNoDatabase)
}

func (f *failover) wrongKind(host *Target) error {
	wrong := failure.New(failure.Transient, "", "The server at %s is not %s", host.Server, cmp.Or(f.wanted, connection.ReadWrite))
	wrong.Asleep = true
	return wrong
}

// noHost joins the failures of all hosts into one.
func noHost(failures []error) error {
	reasons, asleep := make([]string, len(failures)), false
	for i, err := range failures {
		reasons[i], asleep = failure.From(err).Message, asleep || failure.From(err).Asleep
	}
	return &failure.Error{
		Kind: failure.Transient, Code: failure.CodeUnreachable, Message: strings.Join(reasons, "; "), Asleep: asleep,
		Hint:  advice.Plain("That passes after a failover. If it lasts, check the URL's hosts and its target_session_attrs."),
		Cause: errors.Join(failures...),
	}
}

// anyHost reports whether a server of the wanted kind answers the probe. A standby's answer does
// not end the wait for a primary.
func (f *failover) anyHost(ctx context.Context, probe func(backend.Transport, context.Context) bool) bool {
	answers := make(chan bool, len(f.hosts))
	for _, host := range f.hosts {
		go func() { answers <- probe(host.Transport, ctx) && f.ready(ctx, host) }()
	}
	for range f.hosts {
		if <-answers {
			return true
		}
	}
	return false
}

func (f *failover) ready(ctx context.Context, host *Target) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeLogin)
	defer cancel()
	tried := f.logIn(ctx, host, backend.Transport.Connect)
	tried.close(ctx)
	return tried.isWanted || tried.err != nil && !failure.From(tried.err).Asleep
}
