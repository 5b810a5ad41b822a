VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PREFIX ?= $(HOME)/.local
FUZZTIME ?= 2m
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'

.PHONY: build demo test race lint fuzz bench bench-shapes lab install dist clean

build:
	$(BUILD) -o inquest ./cmd/inquest

demo: build
	./inquest demo

test:
	go test -timeout 30m $(TESTFLAGS) ./...

# The packages that start goroutines. Without GORACE, each run of the binary would sleep for a second as it ends.
race:
	GORACE=atexit_sleep_ms=0 go test -timeout 60m -race -short ./archive ./index/... ./internal/casefile/... ./internal/kube ./internal/serve ./tui ./cmd/...

lint:
	golangci-lint run ./...

fuzz:
	go test ./index/internal/yamlscan -run - -fuzz FuzzScanner -fuzztime $(FUZZTIME)
	go test ./index/internal/logline -run - -fuzz FuzzLine -fuzztime $(FUZZTIME)
	go test ./index/internal/grammar -run - -fuzz FuzzMessages -fuzztime $(FUZZTIME)
	go test ./index -run - -fuzz FuzzQuery -fuzztime $(FUZZTIME)
	go test ./internal/base/match -run - -fuzz FuzzRegexp -fuzztime $(FUZZTIME)

bench: build
	go run ./internal/tools/bench ./inquest $(ARCHIVE)
	ARCHIVE=$(abspath $(ARCHIVE)) go test ./tui -run - -bench Interaction

bench-shapes: build
	go run ./internal/tools/bench ./inquest shapes

# Needs root and a cluster's programs: see docs/lab.md.
lab:
	go run ./internal/tools/lab run $(if $(SEED),-seed $(SEED)) $(if $(FAULTS),-faults $(FAULTS)) $(if $(OUT),-out '$(OUT)') \
		$(if $(LATE),-late $(LATE)) $(if $(CONTROLS),-controls $(CONTROLS)) $(if $(LAB_DIR),-dir '$(LAB_DIR)')

install:
	$(BUILD) -o $(DESTDIR)$(PREFIX)/bin/inquest ./cmd/inquest

dist:
	rm -rf dist
	for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o dist/inquest-$$os-$$arch$$([ $$os != windows ] || echo .exe) ./cmd/inquest || exit 1; \
	done
	cd dist && $$(command -v sha256sum || echo shasum -a 256) inquest-* > SHA256SUMS

clean:
	rm -rf inquest dist
