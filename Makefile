SCRIPTS := internal/tools/scripts
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
FUZZTIME ?= 30s
BENCH_DATA ?= .cache/bench

.PHONY: build headless run test lint fuzz dist licences bench trial clean

# The program with its window, as bin/fermata.
build:
	@$(SCRIPTS)/packages.sh build
	CGO_ENABLED=1 go build -o bin/fermata .

# A static program with every command but no window. It needs only Go.
headless:
	CGO_ENABLED=0 go build -o bin/fermata-headless .

run:
	@$(SCRIPTS)/run.sh

test:
	@$(SCRIPTS)/packages.sh build test
	CGO_ENABLED=1 go test -timeout 30m $(TESTFLAGS) ./...
	CGO_ENABLED=1 go test -timeout 30m -race -short $(TESTFLAGS) $$(go list ./... | grep /)

lint:
	@$(SCRIPTS)/packages.sh build
	$(GOLANGCI_LINT) run ./...

# FUZZ picks fuzzers by a regular expression; FUZZTIME is the time for each.
fuzz:
	@$(SCRIPTS)/fuzz.sh '$(FUZZTIME)' '$(FUZZ)'

# DIST picks among linux, windows and headless.
dist:
	@$(SCRIPTS)/dist.sh $(DIST)

# After a change of dependencies.
licences:
	@$(SCRIPTS)/licences.sh

# BENCH picks rows by a regular expression; QUICK=1 leaves out the largest inputs and the peers.
# The JVM logs are recorded with JAVA_HOME, or the java on PATH, and the legacy ones with JAVA8_HOME.
bench: build
	@$(SCRIPTS)/packages.sh test haskell bench
	go run ./internal/tools/bench -fermata bin/fermata -data '$(BENCH_DATA)' -filter '$(BENCH)' $(if $(QUICK),-quick)

# TRIAL holds the trial's flags, such as -set practice; see docs/trial.md.
trial: headless
	@$(SCRIPTS)/packages.sh haskell
	go run ./internal/tools/trial $(TRIAL)

clean:
	rm -rf bin dist
