package psl

var providers = map[string]Provider{
	"postgresql": PostgreSQL, "postgres": PostgreSQL, "mysql": MySQL, "sqlite": SQLite,
	"sqlserver": SQLServer, "cockroachdb": CockroachDB, "mongodb": MongoDB,
}

// configure reads the generators and the datasource. It sets r.dialect if the provider is one of ours.
func (r *resolver) configure(blocks []*block) {
	generators := map[string]bool{}
	var datasource *block
	for _, b := range blocks {
		switch {
		case b.keyword == "generator":
			if generators[b.name] {
				r.add(b.location, "generator %q is defined twice", b.name)
			}
			generators[b.name] = true
			r.generator(b)
		case b.keyword == "datasource" && datasource != nil:
			r.add(b.location, "a schema can have only one datasource")
		case b.keyword == "datasource":
			datasource = b
		}
	}
	r.datasource(datasource)
}

func (r *resolver) settings(b *block) arguments {
	settings := arguments{}
	for i := range b.properties {
		property := &b.properties[i]
		if settings[property.name] != nil {
			r.add(property.value.location, "%q is set twice", property.name)
		}
		settings[property.name] = &property.value
	}
	if settings["provider"] == nil {
		r.add(b.location, "%s %q needs a provider", b.keyword, b.name)
	}
	return settings
}

func (r *resolver) generator(b *block) {
	settings := r.settings(b)
	r.textOrEnv(settings["provider"])
	r.textOrEnv(settings["output"])
	r.textOrEnv(settings["engineType"])
	if targets := settings["binaryTargets"]; targets != nil {
		for _, target := range targets.elements() {
			r.textOrEnv(&target.value)
		}
	}
	if features := settings["previewFeatures"]; features != nil {
		for _, feature := range features.elements() {
			if r.text(&feature.value) == "partialIndexes" {
				r.schema.PartialIndexes = true
			}
		}
	}
}

func (r *resolver) textOrEnv(e *expression) {
	if e != nil && e.isCall("env") && len(e.items) == 1 {
		e = &e.items[0].value
	}
	r.text(e)
}

func (r *resolver) datasource(b *block) {
	r.nativePrefix = b.name + "."
	settings := r.settings(b)
	provider := settings["provider"]
	if provider == nil {
		return
	}
	if r.schema.Provider = providers[provider.text]; provider.kind != stringExpression || r.schema.Provider == "" {
		r.add(provider.location, `expected a provider such as "postgresql", "mysql" or "sqlite"`)
		return
	}
	if r.dialect = dialects[r.schema.Provider]; r.dialect == nil {
		return
	}
	for _, property := range b.properties {
		switch name, value := property.name, &property.value; {
		case name == "provider":
		case name == "url" || name == "directUrl" || name == "shadowDatabaseUrl":
			r.textOrEnv(value)
		case name == "relationMode" || name == "referentialIntegrity":
			r.emulated = value.text == "prisma"
			if value.kind != stringExpression || !r.emulated && value.text != "foreignKeys" {
				r.add(value.location, `expected "prisma" or "foreignKeys"`)
			}
			if name != "relationMode" && settings["relationMode"] != nil {
				r.add(value.location, "relationMode replaces referentialIntegrity: set only one")
			}
		case name == "schemas" && r.supports(value.location, r.dialect.namespaces, name):
			r.declareNamespaces(value)
		case name == "extensions" && r.supports(value.location, r.dialect.extensions, name):
			r.declareExtensions(value)
		case name != "schemas" && name != "extensions":
			r.add(value.location, "a datasource has no setting %q", name)
		}
	}
}

func (r *resolver) declareNamespaces(list *expression) {
	r.namespaces = map[string]bool{}
	if len(list.elements()) == 0 {
		r.add(list.location, "schemas cannot be empty")
	}
	for _, item := range list.elements() {
		name := r.text(&item.value)
		if r.namespaces[name] {
			r.add(item.value.location, "schema %q is listed twice", name)
		}
		r.namespaces[name] = true
		r.schema.Namespaces = append(r.schema.Namespaces, name)
	}
}

func (r *resolver) declareExtensions(list *expression) {
	for _, item := range list.elements() {
		e := item.value
		if e.kind != wordExpression && e.kind != callExpression {
			r.add(e.location, `expected an extension such as citext or uuidOssp(map: "uuid-ossp")`)
			continue
		}
		args := r.bind(e.call(), "", "map", "schema", "version")
		extension := Extension{Name: e.text, Namespace: r.text(args["schema"]), Version: r.text(args["version"])}
		if args["map"] != nil {
			extension.Name = r.text(args["map"])
		}
		r.schema.Extensions = append(r.schema.Extensions, extension)
	}
}
