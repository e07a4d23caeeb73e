package prismaconfig

import (
	"cmp"
	"path/filepath"

	"github.com/tdewolff/parse/v2/js"
)

// call follows the few functions whose result depends on their arguments alone. Any other may change what it is given.
func (m *module) call(callee js.IExpr, given js.Args) value {
	var receiver, function value
	if method, ok := callee.(*js.DotExpr); ok {
		receiver = m.evaluate(method.X)
		function = member(receiver, method.Y.String())
	} else if _, indexed := callee.(*js.IndexExpr); indexed {
		m.skip(callee)
	} else {
		function = m.evaluate(callee)
	}
	elements := make([]js.Element, len(given.List))
	for i, argument := range given.List {
		elements[i] = js.Element{Value: argument.Value, Spread: argument.Rest}
	}
	arguments := m.list(elements)
	name, _ := function.(reference)
	if result, known := m.apply(name, arguments); known {
		return result
	}
	escape(receiver)
	return escape(arguments)
}

func (m *module) apply(function reference, arguments *list) (result value, known bool) {
	var first, second value
	if len(arguments.items) > 0 {
		first = arguments.items[0]
	}
	if len(arguments.items) > 1 {
		second = arguments.items[1]
	}
	switch function {
	case "prisma/config.defineConfig", "@prisma/config.defineConfig", "Object.freeze":
		return first, true
	case "prisma/config.definePrismaConfig", "@prisma/cli-engine.definePrismaConfig", "@prisma/orm-postgres/config.defineConfig":
		return first, true
	case "@prisma/orm-postgres/config.prisma7Schema":
		schema, known := first.(string)
		return filepath.Join(filepath.Dir(schema), "contract.json"), known
	case "console.log", "console.info", "console.warn", "console.error", "console.debug":
		return nil, true
	case "process.cwd":
		// Prisma finds the config only when it runs in the project's folder.
		return m.root, true
	case "url.fileURLToPath":
		url, known := first.(fileURL)
		return string(url), known
	case "URL", "url.URL":
		relative, known := first.(string)
		return fileURL(resolve(filepath.Dir(m.file), relative)), known && relative != "" && second == fileURL(m.file)
	}
	paths, known := stringsOf(arguments)
	if !known || len(paths) == 0 {
		return nil, false
	}
	switch function {
	case "require":
		return m.require(m.file, paths[0]), true
	case "path.join", "path.normalize":
		return cmp.Or(filepath.Join(paths...), "."), true
	case "path.dirname":
		return filepath.Dir(filepath.Clean(paths[0])), true
	case "path.resolve":
		resolved := m.root
		for _, path := range paths {
			resolved = cmp.Or(resolve(resolved, path), resolved)
			if m.copied += len(resolved); m.copied > maxCopied {
				return nil, false
			}
		}
		return resolved, true
	}
	return nil, false
}
