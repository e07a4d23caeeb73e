# Needs Go and make, and Node.js for test, compare, bench and lint. Every other tool comes from a project under tools/.

export CGO_ENABLED := 0

VERSION := $(shell sed -n 's/^const Version = "\(.*\)"/\1/p' provider/internal/version/version.go)
COMMANDS := $(notdir $(wildcard provider/cmd/*))

# Building the Pulumi CLI takes minutes, so tools are kept by version outside the checkout.
TOOL_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/dbmigrate/tools
pinned = $(shell awk '$$1 == "$(2)" { print $$2 }' tools/$(1)/go.mod)
PULUMI_VERSION := $(call pinned,pulumi,github.com/pulumi/pulumi/pkg/v3)
BUILT_PULUMI := $(TOOL_CACHE)/pulumi-$(PULUMI_VERSION)/pulumi
BUILT_YAML := $(TOOL_CACHE)/yaml-$(call pinned,yaml,github.com/pulumi/pulumi-yaml)/pulumi-language-yaml
BUILT_LINT := $(TOOL_CACHE)/lint-$(call pinned,lint,github.com/golangci/golangci-lint/v2)/golangci-lint

# bin/ itself may be on PATH, and a link to itself would be no use.
installed = $(filter-out $(CURDIR)/bin/% bin/% ./bin/%,$(shell command -v $(1)))
PULUMI ?= $(or $(call installed,pulumi),$(BUILT_PULUMI))
PULUMI_YAML ?= $(or $(call installed,pulumi-language-yaml),$(BUILT_YAML))

# npm writes this file at the end of an install.
PRISMA := tools/prisma/node_modules/.package-lock.json

.PHONY: build tools prisma demo test compare lint generate bench install clean

build:
	go build -o bin/ $(addprefix ./provider/cmd/,$(COMMANDS))

tools: $(PULUMI) $(PULUMI_YAML)
	@mkdir -p bin
	@ln -sf $(PULUMI) bin/pulumi
	@ln -sf $(PULUMI_YAML) bin/pulumi-language-yaml

prisma: $(PRISMA)

demo: build tools
	go run ./provider/e2e/demo

test: build tools prisma
	go test ./...

compare: prisma
	go test -count=1 -v ./provider/compare

lint: $(BUILT_LINT) prisma
	$(BUILT_LINT) run --allow-parallel-runners ./...
	cd tools/prisma && npm run lint && npm run typecheck

generate:
	go run ./provider/internal/genschema schema.json

bench: build prisma
	go test -run '^$$' -bench . -benchmem ./...

install: build $(PULUMI)
	$(PULUMI) plugin install resource dbmigrate $(VERSION) --reinstall --file bin/pulumi-resource-dbmigrate

clean:
	rm -rf bin dist

$(PRISMA): tools/prisma/package.json tools/prisma/package-lock.json
	cd tools/prisma && npm ci --include=dev

$(BUILT_PULUMI):
	@echo "Building the Pulumi CLI $(PULUMI_VERSION). This takes some minutes, once."
	go -C tools/pulumi build -o $@ -ldflags "-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$(PULUMI_VERSION)" \
		github.com/pulumi/pulumi/pkg/v3/cmd/pulumi

$(BUILT_YAML):
	go -C tools/yaml build -o $@ github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml

$(BUILT_LINT):
	go -C tools/lint build -o $@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint
