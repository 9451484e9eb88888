# `make run` and `make test` need only Go. Other tools are installed under .tools/ on first use.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

# The folder of public data sets. What needs one is skipped without it.
DATA ?= $(or $(BITROLL_DATA),../shared/data)
export BITROLL_DATA := $(shell cd "$(DATA)" 2>/dev/null && pwd)

LINT_VERSION    := 2.16.0
REDIS_PY        := redis==8.2.1
redis_package   := redis-server=8.8.0
valkey_package  := valkey-server=9.1.0
kvrocks_package := kvrocks=2.14.0
node_package    := nodejs=26

# Set any of these to the path of a binary that you already have.
GOLANGCI_LINT ?= .tools/lint/bin/golangci-lint
REDIS         ?= .tools/redis/bin/redis-server
VALKEY        ?= .tools/valkey/bin/valkey-server
KVROCKS       ?= .tools/kvrocks/bin/kvrocks
PYTHON        ?= .tools/python/bin/python
NODE          ?= $(or $(shell command -v node),.tools/node/bin/node)
CHROMIUM      ?= chromium
PHP           ?= php
JAVA          ?= java
MAVEN         ?= mvn

FUZZTIME ?= 20s

java_clients := testdata/clients/java/target/classpath
go_clients   := .tools/clients/go

# Using cmd/bitroll/default.pgo compiles every package once more, which only the real binary is worth.
test purego race soak vet lint cross demo profile: export GOFLAGS += -pgo=off

PEERS ?= redis valkey kvrocks
redis_binary   = $(REDIS)
valkey_binary  = $(VALKEY)
kvrocks_binary = $(KVROCKS)

# $(call conda,prefix,package)
conda = micromamba create --yes --quiet --prefix "$(CURDIR)/.tools/$1" --override-channels --channel conda-forge $2

.PHONY: help docs build run demo test purego race soak vet lint cross dist compat record bench profile

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-7s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the static binary bin/bitroll
	CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=$(VERSION)" -o bin/bitroll ./cmd/bitroll

run: build ## Build and start the server; ARGS="--port 6380" passes flags
	bin/bitroll $(ARGS)

demo: ## Serve the dashboard on a generated year of check-ins, in a temporary folder
	go build -o bin/bitroll-demo ./internal/tools/demo
	bin/bitroll-demo

test: ## Run the tests
	go test -timeout 20m ./...

# Only bitmap has assembly. Boards use its kernels, and the recorded cases reach them through the commands.
purego: ## Test the portable code that runs in place of amd64's assembly, as on arm64
	go test -tags purego -timeout 20m ./bitmap/...
	go test -tags purego -timeout 20m -run TestRecordedCases ./server/compat

race: ## Run the tests under the race detector
	go test -race -timeout 40m ./...

# One package at a time, so that the long forms do not starve each other.
soak: ## Run the long forms of the fault tests, then each fuzz target for FUZZTIME=20s
	BITROLL_SOAK=1 go test -count 1 -p 1 -timeout 2h -run Soak -skip Linearizable ./...
	BITROLL_SOAK=1 go test -count 1 -p 1 -timeout 2h -race -run 'Soak.*Linearizable' ./...
	set -e; for package in $$(go list ./...); do \
		listed=$$(go test -list '^Fuzz' $$package); \
		for target in $$(echo "$$listed" | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done

docs: ## Regenerate docs/commands.md from the command declarations
	go test ./server/internal/commands -run TestReferenceIsCurrent -count 1 -update-reference

vet: ## Run go vet
	go vet -tags compat ./...

lint: $(GOLANGCI_LINT) ## Run the linters, which also check the layering
	$(GOLANGCI_LINT) run --allow-parallel-runners --build-tags compat ./...

cross: ## Check that everything compiles for macOS and Windows
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build ./...
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build ./...

dist: ## Build release archives and their checksums in dist/; PLATFORMS=linux/amd64 builds fewer
	go run ./internal/tools/dist -version "$(VERSION)" $(if $(PLATFORMS),-platforms "$(PLATFORMS)")

compat: build $(REDIS) $(VALKEY) $(PYTHON) testdata/clients/node_modules $(java_clients) $(go_clients) ## Compare with Redis, run its clients, and browse the dashboard in Chromium; ARGS="-seeds 100" compares more
	BITROLL="$(CURDIR)/bin/bitroll" REDIS="$(abspath $(REDIS))" VALKEY="$(abspath $(VALKEY))" PYTHON="$(abspath $(PYTHON))" NODE="$(abspath $(NODE))" \
		CHROMIUM="$(CHROMIUM)" PHP="$(PHP)" JAVA="$(JAVA)" GO_CLIENTS="$(abspath $(go_clients))" go test -tags compat -count 1 ./server/compat $(ARGS)

record: $(REDIS) ## Record Redis's replies to the cases in testdata/
	REDIS="$(abspath $(REDIS))" go test -tags compat -count 1 ./server/compat -run 'TestRecordingsAreFromRedis|TestLuaCasesAreFromRedis' -record

# The servers keep their files under bin/ because /tmp is often memory, where a sync costs nothing.
bench: build $(foreach peer,$(PEERS),$($(peer)_binary)) ## Measure beside PEERS="redis valkey kvrocks"; ARGS="-run SETBIT" picks rows
	CGO_ENABLED=0 go build -o bin/bitroll-bench ./internal/tools/bench
	bin/bitroll-bench -dir bin -chart bin/performance.svg -peers "$(foreach peer,$(PEERS),$(peer)=$($(peer)_binary))" $(ARGS)

profile: ## Record the profile that guides the compiler; do so after changing a hot path
	CGO_ENABLED=0 go test ./server -trimpath -run '^$$' -bench Pipelines -benchtime 2s -o bin/server.test -cpuprofile cmd/bitroll/default.pgo

.tools/lint/bin/golangci-lint:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)

.tools/python/bin/python:
	python3 -m venv .tools/python
	$@ -m pip install --quiet "$(REDIS_PY)" || { rm -r .tools/python; exit 1; }

testdata/clients/node_modules: testdata/clients/package-lock.json | $(NODE)
	cd $(@D) && PATH="$(abspath $(dir $(NODE))):$$PATH" npm ci --ignore-scripts --no-audit --no-fund

# Maven leaves the list of jars alone if it is unchanged.
$(java_clients): $(addprefix testdata/clients/java/,pom.xml resources/logback.xml) $(wildcard testdata/clients/java/src/clients/*)
	$(MAVEN) --batch-mode --quiet --file $< compile dependency:build-classpath -Dmdep.outputFile="$(CURDIR)/$@"
	touch $@

$(go_clients): $(wildcard testdata/clients/go/*)
	go build -C testdata/clients/go -o "$(CURDIR)/$@" .

# Each peer has its own prefix, since their packages install files of the same names.
conda_tools := .tools/redis/bin/redis-server .tools/valkey/bin/valkey-server .tools/kvrocks/bin/kvrocks .tools/node/bin/node
$(conda_tools): peer = $(word 2,$(subst /, ,$@))
$(conda_tools):
	@command -v micromamba >/dev/null || { \
		echo "Installing $($(peer)_package) needs micromamba on PATH." >&2; \
		echo "Install micromamba, or set REDIS, VALKEY, KVROCKS or NODE to the path of your own binary." >&2; \
		exit 1; }
	$(call conda,$(peer),$($(peer)_package))
