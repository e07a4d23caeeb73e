# Release archives. `make dist` builds for this machine, and `make dist PLATFORMS=all` for all six.
# PLATFORMS also takes a list, such as "linux-arm64 darwin-arm64".

PLATFORMS ?= $(shell go env GOHOSTOS)-$(shell go env GOHOSTARCH)
ALL_PLATFORMS := $(foreach os,linux darwin windows,$(os)-amd64 $(os)-arm64)
RELEASE_BUILD := go build -trimpath -ldflags '-s -w'
STAGE := .cache/dist

.PHONY: dist dist-folder dist-nodejs dist-python

dist: $(addprefix archives-,$(patsubst all,$(ALL_PLATFORMS),$(PLATFORMS))) dist-nodejs dist-python
	cd dist && shasum -a 256 *.tar.gz *.tgz *.whl > checksums.txt

dist-folder:
	rm -rf dist && mkdir dist

archives-%: dist-folder
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) $(RELEASE_BUILD) -o $(STAGE)/$*/ \
		./provider/cmd/pulumi-resource-dbmigrate ./provider/cmd/dbmigrate
	for name in pulumi-resource-dbmigrate dbmigrate; do \
		tar -czf dist/$$name-v$(VERSION)-$*.tar.gz -C $(STAGE)/$* $$name$(if $(filter windows-%,$*),.exe) || exit; done

# The SDKs are built from copies, so that sdk/ holds only what is generated.
dist-nodejs: dist-folder
	mkdir -p $(STAGE)/nodejs && rm -rf $(STAGE)/nodejs/bin && cp -R sdk/nodejs/. $(STAGE)/nodejs
	cd $(STAGE)/nodejs && npm install --include=dev --no-audit --no-fund && npm run build && cp package.json README.md bin/
	cd dist && npm pack --silent ../$(STAGE)/nodejs/bin

dist-python: dist-folder
	rm -rf $(STAGE)/python && mkdir -p $(STAGE) && cp -R sdk/python $(STAGE)/python
	python3 -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist $(STAGE)/python
