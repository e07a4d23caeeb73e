#!/usr/bin/env bash
# Installs the migration tools that the benchmark runs beside us into a folder. It needs Go, npm, Maven and a JDK.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1"
export GOBIN=$PWD CGO_ENABLED=0
go install -tags postgres,mysql github.com/golang-migrate/migrate/v4/cmd/migrate@v4.20.1
go install -tags no_azuresql,no_clickhouse,no_libsql,no_mssql,no_sqlite3,no_vertica,no_ydb github.com/pressly/goose/v3/cmd/goose@v3.30.2
npm install --silent --prefix . --ignore-scripts --no-audit --no-fund --no-update-notifier dbmate@2.36.0
# The package's own command starts Node first, which would count against it.
ln -sf node_modules/@dbmate/*/bin/dbmate dbmate
mvn --quiet --batch-mode --file "$here"/pom.xml dependency:copy-dependencies -DoutputDirectory="$PWD"/jars
javac -d . -cp 'jars/*' "$here"/RunFlyway.java
touch installed
