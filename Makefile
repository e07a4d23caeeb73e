# Needs Go and make, Node.js for test, compare, bench and lint, and Python for test. Every other tool comes from a project under tools/.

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
BUILT_JAVA := $(TOOL_CACHE)/java-$(call pinned,sdkgen,github.com/pulumi/pulumi-java)/pulumi-language-java
PEERS := $(TOOL_CACHE)/peers-$(firstword $(shell cat provider/bench/peers/* | cksum))
VENV := $(TOOL_CACHE)/python-$(firstword $(shell cksum tools/python/requirements.txt))

# bin/ itself may be on PATH, and a link to itself would be no use.
installed = $(filter-out $(CURDIR)/bin/% bin/% ./bin/%,$(shell command -v $(1)))
PULUMI ?= $(or $(call installed,pulumi),$(BUILT_PULUMI))
PULUMI_YAML ?= $(or $(call installed,pulumi-language-yaml),$(BUILT_YAML))

# npm writes this file at the end of an install.
PRISMA := tools/prisma/node_modules/.package-lock.json
PRISMA8 := tools/prisma8/node_modules/.package-lock.json
KNEX := tools/knex/node_modules/.package-lock.json
CDK := sdk/cdk/node_modules/.package-lock.json
ESLINT := tools/lint/node_modules/.package-lock.json

ALEMBIC := tools/alembic/.venv/installed

.PHONY: build tools prisma prisma8 command-tools check-tools demo test test-race test-peers test-moto test-sdks test-cdk compare fuzz lint generate bench install clean

build:
	go build -o bin/ $(addprefix ./provider/cmd/,$(COMMANDS))

tools: $(PULUMI) $(PULUMI_YAML)
	@mkdir -p bin
	@ln -sf $(PULUMI) bin/pulumi
	@ln -sf $(PULUMI_YAML) bin/pulumi-language-yaml

prisma: $(PRISMA)

prisma8: $(PRISMA8)

command-tools: $(ALEMBIC) $(KNEX)

# .ci/run installs these first, since its steps run side by side and share them.
check-tools: build tools prisma prisma8 command-tools $(CDK) $(ESLINT)

demo: build tools
	go run ./provider/e2e/demo

test: build tools prisma prisma8 command-tools
	go test ./...

# Also needs a C compiler. These are the packages that share state between goroutines.
# The detector can crash when two processors run timers of testing/synctest at once (golang/go#78156). It finds races on one too.
test-race:
	CGO_ENABLED=1 go test -race -cpu 1 ./provider/internal/retry
	CGO_ENABLED=1 go test -race $(addprefix ./provider/internal/,session report)
	CGO_ENABLED=1 go test -race -run 'Tenant|Lock|Concurrent' $(addprefix ./provider/internal/,push history)

# Also needs a JDK and Maven.
test-peers: build $(PEERS)/installed
	DBMIGRATE_BENCH_PEERS=$(PEERS) go test -count=1 -tags peers -run 'TakesOver|JDBC' ./provider/bench ./provider/e2e/drivers

# Also needs Python.
test-moto: $(VENV)/installed
	DBMIGRATE_TEST_PYTHON=$(VENV)/bin/python go test -count=1 -tags moto -run Moto ./provider/internal/aws

# Also needs Python, a JDK and Maven. The examples are installed outside the checkout, as a user's would be.
# The archives go there too, and are built without -trimpath, which would compile every dependency a second time.
test-sdks: tools $(BUILT_JAVA)
	ln -sf $(BUILT_JAVA) bin/
	work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && \
		export MAVEN_OPTS="-Dmaven.repo.local=$(TOOL_CACHE)/maven -XX:TieredStopAtLevel=1 -XX:+UseSerialGC" && \
		$(MAKE) -j3 dist-pulumi DIST="$$work/dist" RELEASE_BUILD="go build -ldflags '-s -w'" && \
		provider/e2e/sdks/install.sh "$$work" $(TOOL_CACHE) && \
		DBMIGRATE_TEST_EXAMPLES=$$work go test -count=1 -parallel 4 -tags sdks ./provider/e2e/sdks

# Also needs Python. The example is installed outside the checkout, as a user's would be.
test-cdk: dist-cdk $(VENV)/installed
	work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && provider/e2e/cdk/install.sh "$$work" && \
		DBMIGRATE_TEST_CDK=$$work DBMIGRATE_TEST_CFN_LINT=$(VENV)/bin/cfn-lint go test -count=1 -tags cdk ./provider/e2e/cdk

compare: prisma
	go test -count=1 -v ./provider/compare

# Each target gets FUZZTIME, and ONLY is a pattern of their names. `go test -fuzz` would instrument every dependency too, which takes
# minutes to build and leads the search astray, so this does the same with only our own packages.
fuzz:
	@grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z0-9]*' provider | grep -E 'func .*($(or $(ONLY),.))' | sort | { \
		while IFS=': ' read -r file _ name; do \
			echo "== $${file%/*} $$name"; \
			go test -c -o .cache/fuzz/test -gcflags './provider/...=-d=libfuzzer' ./$${file%/*} && (cd $${file%/*} && \
				"$(CURDIR)/.cache/fuzz/test" -test.run '^$$' -test.fuzz "^$$name\$$" -test.fuzztime $(or $(FUZZTIME),2m) -test.parallel 1 \
					-test.fuzzminimizetime 2s -test.fuzzcachedir "$(CURDIR)/.cache/fuzz/$${file%/*}") || failed="$$failed $$name"; \
		done; test -z "$$failed" || { echo "Failed:$$failed"; exit 1; }; }

lint: $(BUILT_LINT) $(ESLINT) $(CDK) prisma
	for module in . tools/sdkgen examples/go examples/goose; do (cd $$module && $(BUILT_LINT) run --allow-parallel-runners ./...) || exit; done
	tools/lint/node_modules/.bin/eslint --config tools/lint/eslint.config.mjs .
	cd tools/prisma && npm run typecheck
	cd sdk/cdk && npm run typecheck

generate:
	go run ./provider/internal/generate/code
	go run ./provider/internal/generate
	go -C tools/sdkgen run . ../../schema.json ../../sdk

# Also needs psql, MySQL with its clients, GNU time, a JDK and Maven. ONLY is a pattern of the benchmarks to run.
bench: build tools prisma prisma8 $(PEERS)/installed
	DBMIGRATE_BENCH_PEERS=$(PEERS) go test -run '^$$' -bench '$(or $(ONLY),.)' -benchtime 1x -timeout 60m ./provider/bench

install: build $(PULUMI)
	$(PULUMI) plugin install resource dbmigrate $(VERSION) --reinstall --file bin/pulumi-resource-dbmigrate

clean:
	rm -rf bin dist .cache sdk/cdk/lib sdk/cdk/lambda

include dist.mk

%/node_modules/.package-lock.json: %/package.json %/package-lock.json
	cd $* && npm ci --include=dev

$(VENV)/installed: REQUIREMENTS := tools/python/requirements.txt
$(ALEMBIC): REQUIREMENTS := tools/alembic/requirements.txt
$(ALEMBIC): tools/alembic/requirements.txt
$(VENV)/installed $(ALEMBIC):
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --no-compile -r $(REQUIREMENTS)
	touch $@

$(PEERS)/installed:
	provider/bench/peers/install.sh $(PEERS)

$(BUILT_PULUMI):
	@echo "Building the Pulumi CLI $(PULUMI_VERSION). This takes some minutes, once."
	go -C tools/pulumi build -o $@ -ldflags "-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$(PULUMI_VERSION)" \
		github.com/pulumi/pulumi/pkg/v3/cmd/pulumi

$(BUILT_YAML):
	go -C tools/yaml build -o $@ github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml

$(BUILT_JAVA):
	go -C tools/sdkgen build -o $@ github.com/pulumi/pulumi-java/pkg/cmd/pulumi-language-java

$(BUILT_LINT):
	go -C tools/lint build -o $@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint
