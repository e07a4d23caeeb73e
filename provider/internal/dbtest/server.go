package dbtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// The superuser of every server. The password is distinctive, so that tests can search output for it.
const (
	User     = "postgres"
	Password = "pw-7c1e9b40-never-shown"
)

// nobody owns the server when the caller is root, as which PostgreSQL will not run.
const nobody = 65534

// ErrNoPostgres means that there are no PostgreSQL programs to run.
var ErrNoPostgres = errors.New("no PostgreSQL")

// Server is a throwaway PostgreSQL on loopback, with password (SCRAM) authentication.
type Server struct {
	// Bin is the folder of its programs.
	Bin string
	// Dir holds its files, and goes when it stops.
	Dir  string
	Port int

	settings  []string
	lifeline  io.Closer
	exited    chan struct{}
	databases atomic.Int64
}

// Options adjust a private server.
type Options struct {
	// Settings are server settings, each as "name=value".
	Settings []string
	// Files are written into the data directory before the start, for the server's eyes only:
	// pg_hba.conf, server.crt or server.key.
	Files map[string]string
}

// StartPostgres starts a private server. It ends with Stop, or with this process.
func StartPostgres(options Options) (*Server, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "dbmigrate-postgres-")
	if err != nil {
		return nil, err
	}
	s := &Server{Dir: dir, Port: port, settings: options.Settings}
	if err := s.initialize(options.Files); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if err := s.launch(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

// Addr is the server's host and port.
func (s *Server) Addr() string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(s.Port)) }

// URL is the superuser's URL for a database, which need not exist. It has no query string.
func (s *Server) URL(database string) string {
	return (&url.URL{Scheme: "postgresql", User: url.UserPassword(User, Password), Host: s.Addr(), Path: "/" + database}).String()
}

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	_ = s.lifeline.Close()
	<-s.exited
	_ = os.RemoveAll(s.Dir)
}

func (s *Server) initialize(files map[string]string) (err error) {
	if s.Bin, err = postgresBin(s.Dir); err != nil {
		return err
	}
	if err := errors.Join(handOver(s.Dir), s.write("password", Password)); err != nil {
		return err
	}
	initdb := s.command(filepath.Join(s.Bin, "initdb"), "--pgdata=data", "--username="+User, "--pwfile=password",
		"--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	for name, content := range files {
		if err := s.write(filepath.Join("data", name), content); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) launch() error {
	s.exited = make(chan struct{})
	args := []string{"-c", supervisor("QUIT"), "sh", filepath.Join(s.Bin, "postgres"), "-D", "data", "-p", strconv.Itoa(s.Port)}
	for _, setting := range append([]string{
		"listen_addresses=127.0.0.1", "unix_socket_directories=", "timezone=UTC",
		"fsync=off", "synchronous_commit=off", "full_page_writes=off",
	}, s.settings...) {
		args = append(args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(s.Dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.command("/bin/sh", args...)
	cmd.Stdout, cmd.Stderr = log, log
	if s.lifeline, err = supervise(cmd, s.exited); err != nil {
		return err
	}
	if err := awaitReady(s.exited, s.ping); err != nil {
		err = fmt.Errorf("postgres: %w\n%s", err, s.Log())
		s.Stop()
		return err
	}
	return nil
}

// Log is what the server has logged so far.
func (s *Server) Log() string {
	text, _ := os.ReadFile(filepath.Join(s.Dir, "log"))
	return string(text)
}

func (s *Server) ping(ctx context.Context) error {
	conn, err := pgconn.Connect(ctx, s.URL("postgres"))
	if err == nil {
		return conn.Close(ctx)
	}
	// A private pg_hba.conf may turn us away, which still shows that the server is up.
	if rejection, ok := errors.AsType[*pgconn.PgError](err); ok && rejection.Code != cannotConnectNow {
		return nil
	}
	return err
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = s.Dir
	// A group of its own keeps Ctrl-C from killing the supervisor before it has cleaned up.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

func (s *Server) write(name, content string) error {
	path := filepath.Join(s.Dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		return err
	}
	return handOver(path)
}

func handOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}
