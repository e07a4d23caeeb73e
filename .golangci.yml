version: "2"

run:
  build-tags: [sdks, moto, cdk, peers]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - lll
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    lll:
      line-length: 140
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        core:
          files: ["**/provider/internal/**", "**/provider/cmd/dbmigrate*/**"]
          deny:
            - pkg: github.com/pulumi
              desc: only the Pulumi resource may import Pulumi, so that the other fronts stay small
        product:
          files: ["!$test", "!**/testsupport/**", "!**/*test/**", "!**/provider/e2e/**"]
          deny:
            - pkg: github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport
              desc: the stand-ins are for tests
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
