package psl

import (
	"slices"
	"strings"
)

// resolver turns blocks into a Schema. It goes on after a mistake, so that all are reported.
type resolver struct {
	problems
	schema  *Schema
	dialect *dialect
	// nativePrefix is the datasource's name and a dot, usually "db.".
	nativePrefix string
	// emulated is true under relationMode = "prisma", where the database has no foreign keys.
	emulated   bool
	namespaces map[string]bool

	enums  map[string]*enum
	models map[string]*model
	// claimed holds the database names that are taken.
	claimed map[claim]bool
}

var scalars = []Scalar{String, Boolean, Int, BigInt, Float, Decimal, DateTime, JSON, Bytes}

// reservedNames would clash in the JavaScript client.
var reservedNames = strings.Fields(`PrismaClient break case catch class const continue
	debugger default delete do else enum export extends false finally for function if implements import
	in instanceof interface let new null package private protected public return super switch this throw
	true try typeof var void while with yield`)

func (r *resolver) resolve(blocks []*block) {
	r.enums, r.models, r.claimed = map[string]*enum{}, map[string]*model{}, map[claim]bool{}
	var models []*model
	for _, b := range blocks {
		if slices.Contains(scalars, Scalar(b.name)) {
			r.add(b.location, "%q is a reserved name", b.name)
		}
		if b.keyword == "datasource" || b.keyword == "generator" {
			continue
		}
		r.checkName(b.location, b.name)
		switch {
		case r.enums[b.name] != nil || r.models[b.name] != nil:
			r.add(b.location, "%q is defined twice", b.name)
			continue
		case slices.Contains(reservedNames, b.name):
			r.add(b.location, "%q is a reserved name", b.name)
		}
		switch b.keyword {
		case "type":
			r.supports(b.location, false, "composite types")
		case "enum":
			r.enums[b.name] = r.enum(b)
		default:
			r.models[b.name] = &model{block: b}
			models = append(models, r.models[b.name])
		}
	}
	for _, m := range models {
		r.model(m)
	}
	r.relations(models)
}

func (r *resolver) checkName(at location, name string) {
	if isDigit(rune(name[0])) || strings.Contains(name, "-") {
		r.add(at, "the name %q cannot start with a digit or hold a hyphen", name)
	}
}

// namespace reads a block's @@schema.
func (r *resolver) namespace(b *block) string {
	i := slices.IndexFunc(b.attributes, func(c call) bool { return c.name == "schema" })
	if i < 0 {
		if len(r.namespaces) > 0 {
			r.add(b.location, "%s %q needs @@schema, since the datasource lists schemas", b.keyword, b.name)
		}
		return ""
	}
	c := b.attributes[i]
	value := r.required(c, r.bind(c, "map"), "map")
	name := r.text(value)
	if value != nil && r.supports(c.location, r.dialect.namespaces, "@@schema") && !r.namespaces[name] {
		r.add(value.location, "%q is not among the datasource's schemas", name)
	}
	return name
}
