package connection

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFromTool(t *testing.T) {
	for given, want := range map[string]string{
		"postgresql+psycopg://u@h/d": "postgresql://u@h/d", "jdbc:postgresql://h/d?user=u": "postgresql://h/d?user=u",
		"\ufeffMariaDB+pymysql://u@h/d\r\n": "mysql://u@h/d", "mysql2://u@h/d": "mysql://u@h/d", "file:a.db": "file:a.db",
		"sqlite:///a.db": "file:a.db", "sqlite+aiosqlite:////srv/a.db": "file:/srv/a.db", "jdbc:sqlite:/srv/a.db": "file:/srv/a.db",
		"prisma+postgres://h": "prisma+postgres://h", "Host=h;Password=p": "Host=h;Password=p", "": "",
	} {
		assert.Equal(t, want, FromTool(given))
	}
}

func TestToolURL(t *testing.T) {
	login := Fields{Host: "::1", Database: "my db", Username: "a@b", Password: "p+/ &%"}
	for _, c := range []struct {
		url    string
		fields Fields
		want   string
	}{
		{url: "postgres://u:p^w@h/d?keepalives=1&sslmode=verify-full&application_name=a+b"},
		{url: "jdbc:mysql://h/d?user=u&password=p&useSSL=true"},
		{url: "postgresql://u@h/d?sslcert=me.pem&sslkey=me.key"},
		{url: "mysql://u@h/d?sslaccept=strict"},
		{url: "sqlite:///a.db?timeout=5"},
		{url: "postgresql://u@h/d?schema=public&pgbouncer=true", want: "postgresql://u@h/d"},
		{
			url:  "postgresql://u@h/d?options=-c%20jit%3Doff&schema=App",
			want: "postgresql://u@h/d?options=-c%20jit%3Doff%20-c%20search_path%3D%22App%22",
		},
		{url: "postgresql://u@h/d?sslaccept=strict&sslcert=ca.pem", want: "postgresql://u@h/d?sslrootcert=ca.pem&sslmode=verify-full"},
		{url: "postgresql://u@h/d?sslmode=require&sslaccept=accept_invalid_certs", want: "postgresql://u@h/d?sslmode=require"},
		{"postgresql://u@h/d", Fields{CACert: "ca.pem"}, "postgresql://u@h/d?sslrootcert=ca.pem&sslmode=verify-ca"},
		{"postgresql://u@h/d?password=old&x=1", Fields{Password: "new"}, "postgresql://u:new@h:5432/d?x=1"},
		{url: "postgresql://u@a:1,b:2/d?target_session_attrs=primary", want: "postgresql://u@a:1/d"},
		{"", login, "postgresql://a%40b:p%2B%2F%20%26%25@[::1]:5432/my%20db"},
		{"mysql+pymysql://", login, "mysql+pymysql://a%40b:p%2B%2F%20%26%25@[::1]:3306/my%20db"},
		{"jdbc:postgresql://", login, "jdbc:postgresql://[::1]:5432/my%20db?user=a%40b&password=p%2B%2F%20%26%25"},
		{"", Fields{Host: "/run/pg", Database: "d", Username: "u"}, "postgresql://u@localhost:5432/d?host=%2Frun%2Fpg"},
	} {
		params, problems := Resolve(FromTool(c.url), c.fields)
		require.Empty(t, problems, c.url)
		if c.want == "" {
			c.want = c.url
		}
		assert.Equal(t, c.want, params.Each()[0].ToolURL(c.url))
	}
}
