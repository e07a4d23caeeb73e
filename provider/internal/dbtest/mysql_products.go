package dbtest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
)

var errNoMySQL = errors.New("no server program")

// Product is MySQL or MariaDB.
type Product struct {
	// Name is for messages and subtests.
	Name              string
	variable, program string
	// places are where installers put the program, off PATH.
	places []string
	flags  []string
	// install is the command that fills a data directory, without its flags.
	install func(program string, flags []string) *exec.Cmd

	once   sync.Once
	shared *MySQLServer
	err    error
}

// The products.
var (
	OracleMySQL = &Product{
		Name: "MySQL", variable: "DBMIGRATE_TEST_MYSQL_BIN", program: "mysqld",
		places: []string{"/opt/mysql8/bin", "/usr/sbin", "/usr/local/mysql/bin", "/opt/homebrew/opt/mysql/bin"},
		flags:  []string{"--mysqlx=off", "--loose-innodb-redo-log-capacity=16M"},
		install: func(program string, flags []string) *exec.Cmd {
			return exec.Command(program, append(flags, "--initialize-insecure")...)
		},
	}
	Maria = &Product{
		Name: "MariaDB", variable: "DBMIGRATE_TEST_MARIADB_BIN", program: "mariadbd",
		places: []string{"/usr/sbin", "/usr/libexec", "/opt/homebrew/opt/mariadb/bin"},
		flags:  []string{"--innodb-log-file-size=16M", "--debug-no-sync", "--character-set-server=utf8mb4"},
		install: func(program string, flags []string) *exec.Cmd {
			return exec.Command(filepath.Join(filepath.Dir(program), "../bin/mariadb-install-db"),
				append(flags, "--skip-test-db", "--skip-name-resolve")...)
		},
	}
	// Products lists both, for tests that run on each.
	Products = []*Product{OracleMySQL, Maria}
)

// find goes by the version's text too, since MariaDB also installs a mysqld.
func (p *Product) find() (program, version string, err error) {
	folders := append(filepath.SplitList(os.Getenv("PATH")), p.places...)
	if given := os.Getenv(p.variable); given != "" {
		folders = []string{given}
	}
	for _, folder := range folders {
		program = filepath.Join(folder, p.program)
		if output, err := exec.Command(program, "--version").Output(); err == nil && strings.Contains(string(output), "MariaDB") == (p == Maria) {
			return program, string(output), nil
		}
	}
	return "", "", fmt.Errorf("%w: install %s, or name the folder of %s in %s", errNoMySQL, p.Name, p.program, p.variable)
}

// arguments make a server small and quick, at the price of durability.
func (p *Product) arguments(data string) []string {
	arguments := append([]string{
		"--no-defaults", "--datadir=" + data, "--skip-log-bin", "--performance-schema=off", "--innodb-buffer-pool-size=64M",
		"--innodb-flush-method=nosync", "--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0", "--innodb-use-native-aio=0",
	}, p.flags...)
	if me, err := user.Current(); err == nil && me.Uid == "0" {
		arguments = append(arguments, "--user="+me.Username)
	}
	return arguments
}

// template returns a new server's data directory. It takes seconds to make, so it is cached.
func (p *Product) template(program, version string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	template := filepath.Join(cache, "dbmigrate", fmt.Sprintf("%s-data-%.6x", p.program, sha256.Sum256([]byte(version))))
	if _, err := os.Stat(template); err == nil {
		return template, nil
	}
	if err := os.MkdirAll(filepath.Dir(template), 0o750); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(filepath.Dir(template), "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if output, err := p.install(program, p.arguments(draft)).CombinedOutput(); err != nil {
		return "", fmt.Errorf("installing %s: %w\n%s", p.Name, err, output)
	}
	// Another test binary may have got there first.
	if err := os.Rename(draft, template); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return template, nil
}
