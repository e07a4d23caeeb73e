package mysql

import (
	"cmp"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/scriptreview"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

const (
	onlineTool = "Use an online tool such as gh-ost, or do it at a quiet time."
	newColumn  = "Add a new column, fill it in batches, and then switch to it."
)

// option is the value of a statement's ALGORITHM or LOCK, in upper case.
func option(statement []sqlscan.Token, name string) string {
	for i, token := range statement {
		if rest := statement[i+1:]; token.Is(name) && len(rest) > 0 {
			if rest[0].Is("=") && len(rest) > 1 {
				rest = rest[1:]
			}
			return strings.ToUpper(rest[0].Text)
		}
	}
	return ""
}

func (r *reviewer) Blocks(op scriptreview.Operation) (effect, remedy string) {
	switch op.Kind {
	case scriptreview.Recount:
		return "scans the table, and blocks reads and writes", "Approve the drop, and it needs no count."
	case scriptreview.WriteAll:
		return "locks every row, and blocks writes", "Change the rows in batches, each in a transaction of its own."
	case scriptreview.Copy:
		return "locks the rows that it reads, and blocks writes", "Copy the rows in batches, each in a transaction of its own."
	case scriptreview.Lock:
		return "blocks its users until UNLOCK TABLES", "Keep that time short, or do without the lock."
	case scriptreview.WriteSome:
		return "", ""
	}
	engine, algorithm, lock := tableDetails(op.Table.Table).engine, option(op.Statement, "ALGORITHM"), option(op.Statement, "LOCK")
	whole := op.Kind == scriptreview.AlterTable || op.Kind == scriptreview.Compact
	switch {
	// The server refuses such a statement rather than block.
	case lock == "NONE", algorithm == "INSTANT", sqlscan.Starts(op.Statement, "ALTER ONLINE"):
		return "", ""
	case engine != innoDB:
		return sqltext.If(whole, copies), "Only InnoDB can alter a table while writes go on. " + onlineTool
	case algorithm == "COPY", lock == "SHARED", lock == "EXCLUSIVE":
		return sqltext.If(whole, blocksWrites), "Write LOCK=NONE in place of its ALGORITHM and LOCK."
	}
	if effect, remedy = r.actionBlocks(op); effect == copies && (algorithm == "INPLACE" || algorithm == "NOCOPY") {
		return "", ""
	}
	return effect, remedy
}

// actionBlocks is for one action on an InnoDB table, where the server chooses the algorithm.
func (r *reviewer) actionBlocks(op scriptreview.Operation) (effect, remedy string) {
	at := func(tokens []sqlscan.Token, word string) []sqlscan.Token {
		if place := sqlscan.Index(tokens, word); place >= 0 {
			return tokens[place:]
		}
		return nil
	}
	switch op.Kind {
	case scriptreview.BuildIndex, scriptreview.AddKey:
		return sqltext.If(sqlscan.Starts(op.Clause, "FULLTEXT", "SPATIAL"), blocksWrites), onlineTool
	case scriptreview.DropPrimaryKey:
		replaced := len(at(at(op.Statement, "PRIMARY")[1:], "PRIMARY")) > 0
		return sqltext.If(!replaced, copies), "Add the new primary key in the same statement."
	case scriptreview.AddForeignKey:
		return sqltext.If(!op.KeysOff, copies), "Check that every row has a parent, and add it after SET foreign_key_checks = 0."
	case scriptreview.AddCheck, scriptreview.Rewrite:
		return copies, onlineTool
	case scriptreview.ChangeEngine:
		return sqltext.If(len(op.Clause) > 0 && !strings.EqualFold(op.Clause[0].Value(), innoDB), copies), onlineTool
	case scriptreview.AddColumn:
		computed := r.variant != mariaDB && sqlscan.Starts(at(op.Clause, "DEFAULT"), "DEFAULT (")
		if op.To.Autoincrement {
			return blocksWrites, onlineTool
		}
		return sqltext.If(computed || sqlscan.Index(op.Clause, "STORED", "PERSISTENT", "CHECK") >= 0, copies),
			"Add a plain column, and fill it in batches."
	case scriptreview.ChangeType:
		return sqltext.If(op.To.Autoincrement && !op.From.Autoincrement || !r.keepsBytes(op), copies), newColumn
	}
	return "", ""
}

func (r *reviewer) keepsBytes(op scriptreview.Operation) bool {
	if charset := newCharset(op.From, op.To); charset != "" {
		return false
	}
	conversion := r.convert(op.From.Type, op.To.Type)
	if conversion != plan.Widening {
		return conversion == plan.Unchanged
	}
	op.To.Collation = cmp.Or(op.From.Collation, tableDetails(op.Table.Table).collation)
	live := &catalog.Database{Details: mysqlDatabase{variant: r.variant}}
	return (&renderer{plan: &plan.Plan{Live: live}}).keepsBytes(plan.Step{
		Conversion: conversion, Table: plan.Pair[catalog.Table]{From: op.Table.Table},
		Column: plan.Pair[catalog.Column]{From: &op.From, To: &op.To},
	})
}
