package sqlscan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

func TestUnwrapTakesOffOnlyMatchingParentheses(t *testing.T) {
	for sql, want := range map[string]string{
		"((a + b))": "a + b", "(a) + (b)": "(a) + (b)", "(')')": "')'", "(a + b": "(a + b", "()": "()", "": "",
	} {
		assert.Equal(t, want, sqlscan.Span(sql, sqlscan.Unwrap(sqlscan.SQLite.List(sql))))
	}
}

func TestReplaceLeavesStringsWholeAndCommentsAlone(t *testing.T) {
	replaced := sqlscan.MySQL.Replace("a  /* a */ 'it\\'s a' a -- a", func(token sqlscan.Token) string {
		if token.Is("A") {
			return "b"
		}
		return token.Text
	})
	assert.Equal(t, "b  /* a */ 'it\\'s a' b -- a", replaced)
}

func TestOneExpressionFollowsTheDialect(t *testing.T) {
	for sql, want := range map[string]struct{ postgres, mysql bool }{
		`f('a,', ')')`: {true, true}, `a[1, 2]`: {true, false}, `'\'`: {true, false}, `1 # 2`: {true, false}, `1--1`: {false, true},
		`1 --`: {}, `1 /*! , 2 */`: {}, `1), (2`: {}, `1;`: {}, `"a`: {},
	} {
		assert.Equal(t, want.postgres, sqlscan.PostgreSQL.IsOneExpression(sql), sql)
		assert.Equal(t, want.mysql, sqlscan.MySQL.IsOneExpression(sql), sql)
	}
}
