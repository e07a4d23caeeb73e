# Release archives. `make dist` builds for this machine, and `make dist PLATFORMS=all` for all six.
# PLATFORMS also takes a list, such as "linux-arm64 darwin-arm64".

PLATFORMS ?= $(shell go env GOHOSTOS)-$(shell go env GOHOSTARCH)
ALL_PLATFORMS := $(foreach os,linux darwin windows,$(os)-amd64 $(os)-arm64)
RELEASE_BUILD := go build -trimpath -ldflags '-s -w'
STAGE := .cache/dist
LAMBDA_ZIP := dist/dbmigrate-lambda-v$(VERSION)-linux-arm64.zip
LAMBDA_MAX_BYTES := 15000000

.PHONY: dist dist-folder dist-nodejs dist-python dist-lambda dist-cdk

dist: $(addprefix archives-,$(patsubst all,$(ALL_PLATFORMS),$(PLATFORMS))) dist-nodejs dist-python dist-cdk
	cd dist && shasum -a 256 *.tar.gz *.tgz *.whl *.zip > checksums.txt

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

# A fixed time, and no commit id, give the same zip for the same code, so CDK does not deploy it again.
dist-lambda: dist-folder
	GOOS=linux GOARCH=arm64 $(RELEASE_BUILD) -buildvcs=false -tags lambda.norpc -o $(STAGE)/lambda/bootstrap ./provider/cmd/dbmigrate-lambda
	chmod 755 $(STAGE)/lambda/bootstrap && touch -t 200001010000 $(STAGE)/lambda/bootstrap
	python3 -m zipfile -c $(LAMBDA_ZIP) $(STAGE)/lambda/bootstrap
	@test $$(wc -c < $(LAMBDA_ZIP)) -le $(LAMBDA_MAX_BYTES) || { echo "$(LAMBDA_ZIP) is over $(LAMBDA_MAX_BYTES) bytes" >&2; exit 1; }

dist-cdk: dist-lambda $(CDK)
	mkdir -p sdk/cdk/lambda && cp $(LAMBDA_ZIP) sdk/cdk/lambda/bootstrap.zip
	cd sdk/cdk && npm run build && npm pack --silent --pack-destination ../../dist
	@test -f dist/cdk-dbmigrate-$(VERSION).tgz || { echo "Set the version in sdk/cdk/package.json to $(VERSION)" >&2; exit 1; }
