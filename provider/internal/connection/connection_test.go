package connection

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestURLs(t *testing.T) {
	const base = "postgresql://u:p@h/d"
	for raw, change := range map[string]func(*Params){
		base:                           func(*Params) {},
		"\ufeff " + base + "\r\n":      func(*Params) {},
		"POSTGRES://u:p@h:/d/#comment": func(*Params) {},
		"postgres://u:p@h:6543":        func(p *Params) { p.Port, p.Database = 6543, "postgres" },
		"postgres://u:p@[::1]:1/d":     func(p *Params) { p.Host, p.Port = "::1", 1 },
		"postgres://u@h/d":             func(p *Params) { p.Password = "" },
		"postgres://u:a%2Fb%40+@h/d":   func(p *Params) { p.Password = "a/b@+" },
		"postgres://u:a@b:^[é 5%@h/d":  func(p *Params) { p.Password = "a@b:^[é 5%" },
		"postgres://u@srv:p@h/%C3%A9":  func(p *Params) { p.Username, p.Database = "u@srv", "é" },
		"postgres://u:p@%2Ftmp/d":      func(p *Params) { p.Host = "/tmp" },

		"postgres://u:p@/d?host=/cloudsql/a:b:c":           func(p *Params) { p.Host = "/cloudsql/a:b:c" },
		"postgres://h/x?user=u&password=a@b&dbname=d":      func(p *Params) { p.Password = "a@b" },
		base + "?schema=my%20app&connect_timeout=15":       func(p *Params) { p.Namespace, p.ConnectTimeout = "my app", 15*time.Second },
		base + "?connection_limit=1&pgbouncer=true&":       func(*Params) {},
		"mysql://u:p@h/d?ssl-mode=REQUIRED":                func(p *Params) { p.Port, p.SSLMode = 3306, Require },
		"mysql://u:p@h/d?socket=(/run/my.sock)":            func(p *Params) { p.Host, p.Port = "/run/my.sock", 3306 },
		"file:./a b%20.db?connection_limit=1":              func(p *Params) { p.Fields = Fields{Database: "./a b%20.db"} },
		"file:///data/a.db":                                func(p *Params) { p.Fields = Fields{Database: "/data/a.db"} },
		base + "?shema=x":                                  func(p *Params) { p.Ignored = []string{`"shema"`} },
		base + "?options=-c%20a%3Db+-c+c=d":                func(p *Params) { p.Options = "-c a=b -c c=d" },
		base + "?sslmode=verify-full":                      func(p *Params) { p.SSLMode = VerifyFull },
		base + "?ssl=true":                                 func(p *Params) { p.SSLMode = Require },
		base + "?sslrootcert=system":                       func(p *Params) { p.SSLMode = VerifyFull },
		base + "?sslcert=ca.pem&sslaccept=strict":          func(p *Params) { p.CACert, p.SSLMode = "ca.pem", VerifyFull },
		base + "?sslcert=c&sslkey=k&sslrootcert=ca":        func(p *Params) { p.ClientCert, p.ClientKey, p.CACert = "c", "k", "ca" },
		base + "?sslcert=c&sslaccept=accept_invalid_certs": func(*Params) {},
	} {
		want := Params{Fields: Fields{Host: "h", Port: 5432, Database: "d", Username: "u", Password: "p", SSLMode: Prefer}}
		change(&want)
		got, problems := Resolve(raw, Fields{})
		assert.Empty(t, problems, raw)
		assert.Equal(t, want, got, raw)
	}
}

func TestBadURLsNameTheCauseAndNotThePassword(t *testing.T) {
	for raw, want := range map[string]string{
		"postgres://u:12/hunter2@h/d":              "%2F",
		"postgres://u:hunter2#x@h/d":               "%23",
		"postgres://u:x@hunter2?y@h/d":             "%3F",
		"postgres://u:hunter2/d":                   "a number as its port",
		"postgres://u:hunter2@a:1,b:2/d":           "one host",
		"postgres://u:hunter2@a,b/d":               "one host",
		"postgres://u:hunter2@h:70000/d":           "65535",
		"postgres://u:hunter2%00@h/d":              "NUL",
		`"postgres://u:hunter2@h/d"`:               "quotes",
		"file:?hunter2":                            "must name a file",
		"hunter2://h":                              "must start with",
		"host=h password=hunter2":                  "must start with",
		"sqlserver://h;password=hunter2":           `engine: "prisma"`,
		"prisma+postgres://h/?api_key=hunter2":     "direct",
		"postgres://u@h/d?sslmode=hunter2":         "verify-full",
		"postgres://u@h/d?sslidentity=hunter2":     "sslkey",
		"postgres://u@h/d?connect_timeout=hunter2": "seconds",
	} {
		_, problems := Resolve(raw, Fields{})
		require.Len(t, problems, 1, raw)
		assert.Equal(t, "databaseUrl", problems[0].Property)
		assert.Contains(t, problems[0].Message, want, raw)
		assert.NotContains(t, problems[0].Message, "hunter2", raw)
	}
}

func TestFieldsWinOneByOne(t *testing.T) {
	got, problems := Resolve("postgres://u:p@h:1/d?schema=s&sslmode=require", Fields{Database: "other", Password: "/?#%41"})
	require.Empty(t, problems)
	assert.Equal(t, Params{Fields: Fields{"h", 1, "other", "u", "/?#%41", Require, ""}, Namespace: "s"}, got)
}

func TestAllProblemsOfFieldsAreGiven(t *testing.T) {
	_, problems := Resolve("", Fields{Host: "h:5432", Port: -1, SSLMode: "on"})
	var got []string
	for _, problem := range problems {
		got = append(got, fmt.Sprint(problem.Property, " ", problem.Missing))
	}
	assert.Equal(t, []string{
		"connection.host false", "connection.port false", "connection.sslMode false", "connection.database true", "connection.username true",
	}, got)
}

// An escaped password arrives whole. An unescaped one may be refused, but no part of it may
// become a value that messages show.
func FuzzPassword(f *testing.F) {
	for _, seed := range [][2]string{{"", ""}, {"1/", ""}, {"a@", "#"}, {"a@", "/"}, {"1?", "=x"}, {"%", "%zz"}, {"1?host=", ""}, {"@", "?schema="}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		const marker = "hunter2"
		password := before + marker + after
		got, problems := Resolve("postgres://"+url.UserPassword("u", password).String()+"@h/d", Fields{})
		if !strings.Contains(password, "\x00") {
			require.Empty(t, problems)
			require.Equal(t, password, got.Password)
		}

		got, problems = Resolve("postgres://u:"+password+"@h/d", Fields{})
		got.Password = ""
		require.NotContains(t, fmt.Sprint(got, problems), marker)
	})
}
