#!/usr/bin/env bash
# Copies the examples into an empty folder, and installs the SDKs into them as docs/install.md says.
# It also checks their types, which takes the SDKs.
# This is apart from the tests because it reaches package registries, and they do not.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
clone=${here%/provider/e2e/sdks}
cd "$1"
cp -R "$clone"/examples/{typescript,drizzle,aurora,runner,python,go,goose,java} "$clone"/dist .
export NPM_CONFIG_AUDIT=false NPM_CONFIG_FUND=false NPM_CONFIG_UPDATE_NOTIFIER=false PIP_DISABLE_PIP_VERSION_CHECK=1

(
  cd typescript
  npm install --silent --include=dev ../dist/pulumi-dbmigrate-*.tgz
  cp "$here"/testdata/{deploy.js,dependent.js} .
  npx tsc
  cp deploy.js ../drizzle
  ln -s ../typescript/node_modules ../drizzle/node_modules
  npx tsc --project ../drizzle
)
(
  cd aurora
  # The docs' snippets are compiled here too, and one of them uses pulumi-command.
  npm install --silent --include=dev ../dist/pulumi-dbmigrate-*.tgz @pulumi/command@1
  npx tsc --noEmit
  # The two have the same dependencies, which are large.
  ln -s ../aurora/node_modules ../runner/node_modules
  npx tsc --noEmit --project ../runner
)
(
  cd python
  python3 -m venv venv
  venv/bin/pip install --quiet -r requirements.txt ../dist/pulumi_dbmigrate-*.whl
  cp "$here"/testdata/deploy.py .
  venv/bin/pip install --quiet ruff mypy
  venv/bin/ruff check --quiet ./*.py
  venv/bin/mypy --strict --no-error-summary __main__.py
)
for example in go goose; do (
  cd $example
  go mod edit -replace github.com/pulumidbmigrate/pulumi-dbmigrate/sdk/go="$clone"/sdk/go
  cp "$here"/testdata/deploy_test.go .
  go test -mod=mod -c -o deploy
); done
(
  cp -R "$clone"/sdk/java java-sdk
  mvn --quiet --batch-mode --file java-sdk install
  mvn --quiet --batch-mode --file java compile exec:help >/dev/null
)
