package mysql

import (
	"slices"
	"strings"
)

// nesting follows the blocks of a stored program, within which a semicolon ends nothing. BEGIN and
// END are also legal names, and IF and REPEAT functions, so a word counts only where a statement starts.
type nesting struct {
	// words are the statement's first words, and previous is its latest word.
	words    []string
	previous string
	// program says that the statement can hold other statements.
	program bool
	// header is the word that ends the program's header. It is cleared once that word has come.
	header string
	// seeking is set between a header and its body, and starting is set where a statement starts.
	seeking, starting bool
	parentheses       int
	blocks            []string
}

// longestPreamble is how many words may come before PROCEDURE or its like. The longest such start is
// CREATE OR REPLACE DEFINER = user @ host AGGREGATE, with a host of several parts.
const longestPreamble = 18

// caseValue is the block of a CASE that is an expression.
const caseValue = "CASE value"

var (
	blockOpeners = strings.Fields("BEGIN IF CASE LOOP WHILE REPEAT FOR")
	simpleBodies = strings.Fields(`SELECT INSERT UPDATE DELETE REPLACE SET RETURN CALL DO WITH CREATE ALTER DROP RENAME TRUNCATE
		SIGNAL RESIGNAL GET START COMMIT ROLLBACK LEAVE ITERATE CLOSE SHOW PREPARE EXECUTE`)
	headerEnds = map[string]string{"PROCEDURE": ")", "FUNCTION": ")", "TRIGGER": "ROW", "EVENT": "DO"}
)

func oneOf(word string, words ...string) bool { return slices.Contains(words, word) }

func (n *nesting) innermost() string {
	if len(n.blocks) == 0 {
		return ""
	}
	return n.blocks[len(n.blocks)-1]
}

func (n *nesting) add(word string) {
	switch word {
	case "(":
		n.parentheses++
	case ")":
		n.parentheses--
	}
	switch {
	case !n.program:
		n.recognize(word)
	case n.header != "":
		if word == n.header && n.parentheses == 0 {
			n.header, n.seeking = "", true
		}
	default:
		n.follow(word)
	}
	if n.previous = word; len(n.words) <= longestPreamble {
		n.words = append(n.words, word)
	}
}

func (n *nesting) recognize(word string) {
	switch {
	// MariaDB runs blocks outside programs too.
	case len(n.words) == 0 && word != "BEGIN" && slices.Contains(blockOpeners, word):
		n.program, n.starting = true, true
		n.follow(word)
	case word == "ATOMIC" && slices.Equal(n.words, []string{"BEGIN", "NOT"}):
		n.program, n.starting, n.blocks = true, true, []string{"BEGIN"}
	case len(n.words) > 0 && len(n.words) <= longestPreamble && oneOf(n.words[0], "CREATE", "ALTER") && headerEnds[word] != "" &&
		!slices.ContainsFunc(n.words, func(word string) bool { return oneOf(word, "TABLE", "VIEW", "INDEX", "DATABASE", "SCHEMA") }):
		n.program, n.header = true, headerEnds[word]
	}
}

func (n *nesting) follow(word string) {
	previous, inside := n.previous, n.innermost()
	starting := n.starting
	if n.seeking {
		inType := n.parentheses > 0 || oneOf(previous, "CHARACTER", "CHAR", "RETURNS")
		if inType || !slices.Contains(blockOpeners, word) && !slices.Contains(simpleBodies, word) {
			return
		}
		n.seeking, starting = false, true
	}
	n.starting = false
	switch {
	case word == "END" && inside != "" && (starting || inside == caseValue), word == "REPEAT" && previous == "END" && inside == "UNTIL":
		n.blocks = n.blocks[:len(n.blocks)-1]
	case word == "UNTIL" && starting && inside == "REPEAT":
		n.blocks[len(n.blocks)-1] = word
	case starting && slices.Contains(blockOpeners, word):
		n.blocks, n.starting = append(n.blocks, word), oneOf(word, "BEGIN", "LOOP", "REPEAT")
	case word == "CASE" && previous != "END":
		n.blocks = append(n.blocks, caseValue)
	case word == "FOR" && previous == "HANDLER":
		n.seeking = true
	case word == ";", word == "ATOMIC" && previous == "NOT":
		n.starting = true
	case word == ":":
		// A statement starts after a label. In := the next word is the sign, which opens no block.
		n.starting = true
	case word == "THEN", word == "ELSE":
		n.starting = oneOf(inside, "IF", "CASE")
	case word == "DO":
		n.starting = !starting && oneOf(inside, "WHILE", "FOR")
	}
}
