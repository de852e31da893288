# `make help` lists the targets. Each one installs and builds what it needs.

BIN := $(CURDIR)/.venv/bin
SERVERS := $(CURDIR)/.venv/servers
CONFORMANCE := ../shared/conformance
PYTHON ?= python3
ONLY ?= toolchain protocols ide service

# Debian keeps nginx and PostgreSQL's server programs off a user's PATH.
export PATH := $(BIN):$(PATH):/usr/sbin:$(SERVERS)/bin:$(lastword $(sort $(wildcard /usr/lib/postgresql/*/bin)))
export OWL_Z3 := $(BIN)/z3

# These ship inside generated crates, and so stand outside the workspace.
SHIPPED_CRATES := toolchain/crates/owl-runtime toolchain/crates/owl-harness
IDE_SOURCES := $(shell find frontend -name node_modules -prune -o -name dist -prune -o -type f -print)
# The Guide is built from these.
IDE_SOURCES += README.md CHANGELOG.md CONTRIBUTING.md $(shell find docs integrations examples toolchain/crates/owl-cli/explain)

ifeq ($(shell uname),Linux)
SYSTEM_PACKAGES := /usr/include/stdio.h:libc6-dev bwrap:bubblewrap prlimit:util-linux
ifneq ($(shell uname -m),x86_64)
# Z3 4.12.5 has no wheel here, so pip compiles it. Without the flag, GCC 15 refuses templates that Z3 never uses.
SYSTEM_PACKAGES += c++:g++
Z3_BUILD := echo "Compiling Z3 if it is not installed, which takes long, once."; CXXFLAGS=-Wno-template-body
endif
endif

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help system preflight setup run owl wheel lock generate format test-tools test lint lint-rust lint-python lint-hosts lint-ide host-tools browser-tools strip-tool \
	test-rust test-conformance test-service test-hosts test-ide test-firefox test-crates test-hints test-verus test-mutants test-attacks test-fuzz test-fuzz-faults test-install test-bare test-compose bench

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 18

run: setup ## Serve the IDE and the API; PORT=N for another port than 8000
	$(BIN)/owlery serve $(if $(PORT),--port $(PORT))

setup: preflight .venv/prepared frontend/dist/index.html ## Build .venv/bin/owl, .venv/bin/owlery and the IDE

system:
	@scripts/need-packages python3:python3 cc:gcc $(SYSTEM_PACKAGES)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Owlery needs Python 3.11 or later: set PYTHON.")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/need-packages $(notdir $(PYTHON))-venv

# What would otherwise fail only after minutes of building.
preflight: system
	@scripts/need-compilers
	@[ "$$(uname)" != Linux ] || $(PYTHON) -I core/owlery_core/namespaces.py

.venv/installed: pyproject.toml constraints.txt | system
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(Z3_BUILD) $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	touch $@

owl: .venv/installed
	cargo build --manifest-path toolchain/Cargo.toml --target-dir toolchain/target --release --locked --bin owl
	install -C toolchain/target/release/owl $(BIN)/owl

.venv/bin/owl: owl ;

.venv/prepared: .venv/bin/owl
	$(BIN)/owlery toolchain prepare
	touch $@

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund

frontend/dist/index.html: frontend/node_modules/.package-lock.json $(IDE_SOURCES)
	cd frontend && npm run build

wheel: .venv/installed frontend/node_modules/.package-lock.json ## Build a wheel with owl, the IDE and the examples, in dist/
	$(BIN)/hatchling build --target wheel

lock: .venv/installed ## Record the installed Python packages' versions in constraints.txt
	$(BIN)/pip freeze --exclude-editable > constraints.txt

generate: .venv/installed frontend/node_modules/.package-lock.json ## Rewrite the generated types, after a change to a report or a route
	cd toolchain && OWL_GENERATE=1 cargo test --locked -p owl-json --test schema
	$(BIN)/datamodel-codegen
	cd frontend && npm run generate

format: .venv/installed frontend/node_modules/.package-lock.json ## Format all code
	for crate in toolchain $(SHIPPED_CRATES); do (cd $$crate && cargo fmt --all) || exit; done
	hosts/run format
	$(BIN)/ruff format
	cd frontend && npm run format

test: lint test-rust test-conformance test-service test-hosts test-ide ## Run the linters and every suite below, up to test-ide

lint: lint-rust lint-python lint-hosts lint-ide ## rustfmt, clippy, ruff, mypy, import-linter, shellcheck, go vet, biome, tsc

lint-rust:
	cargo clippy --version || rustup component add clippy
	cargo fmt --version || rustup component add rustfmt
	cd toolchain && cargo fmt --all --check && cargo clippy --locked --workspace --all-targets -- -D warnings
	cd toolchain && cargo clippy --locked --package owl-fuzz --features faults -- -D warnings

lint-python: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	@scripts/need-packages shellcheck:shellcheck
	shellcheck $$(git grep --untracked -lE '^#!/(bin/sh|usr/bin/env bash)' -- ':!*.md')

lint-hosts: owl host-tools
	hosts/run lint

lint-ide: frontend/node_modules/.package-lock.json
	cd frontend && npm run lint

test-rust: owl ## The toolchain's tests
	cd toolchain && cargo test --locked --workspace

# failure/inconclusive.owl is secure, and only lacks a corr_case. The runner lets no whole program be disputed.
test-conformance: owl ## Programs with known verdicts, if ../shared/conformance is there
ifeq ($(wildcard $(CONFORMANCE)/run),)
	@echo "Skipped: $(CONFORMANCE) is not there."
else
	$(CONFORMANCE)/run --checker '$(BIN)/owl check --no-cache --allow-holes' --disputed toolchain/tests/disputed.tsv \
		--only '^(?!failure/inconclusive\.owl$$)'
	$(CONFORMANCE)/run pairs --data $(CONFORMANCE)/wanted --checker '$(BIN)/owl check --no-cache'
endif

# SeaweedFS (the tests' S3) and actionlint are not in Debian.
$(SERVERS)/bin/weed:
	if command -v micromamba >/dev/null; \
	then micromamba create --quiet --yes --prefix $(SERVERS) --channel conda-forge seaweedfs actionlint; \
	else echo "Without micromamba, the tests that need SeaweedFS or actionlint are skipped unless those are on PATH."; fi

test-tools: .venv/installed $(SERVERS)/bin/weed
	@scripts/need-packages redis-server:redis-server pg_ctl:postgresql pgbouncer:pgbouncer nginx:nginx-light curl:curl sqlite3:sqlite3 openssl:openssl
	@scripts/need-packages shellcheck:shellcheck

# PATH was set before test-tools could install PostgreSQL.
test-service: setup test-tools ## The service, embedded and on Redis, PostgreSQL and S3
	PATH="$$PATH:$$(printf '%s\n' /usr/lib/postgresql/*/bin | tail -n 1)" $(BIN)/pytest --numprocesses 2 --dist loadscope

host-tools:
	@scripts/need-packages go:golang-go wireguard-go:wireguard-go wg:wireguard-tools iperf3:iperf3 ping:iputils-ping ip:iproute2

test-hosts: owl host-tools ## HPKE and WireGuard against other implementations; PROVIDER=fast for AWS-LC
	hosts/run test $(PROVIDER)

browser-tools:
	@scripts/need-packages chromium:chromium firefox-esr:firefox-esr ps:procps rsvg-convert:librsvg2-bin sqlite3:sqlite3

test-ide: setup browser-tools ## The IDE against a real server: everything in Chromium, and the main flows in Firefox
	cd frontend && npm test && npm run test:browser
	cd frontend && TEST_BROWSER=firefox npm run test:browser -- main-job projects language loading

test-firefox: setup browser-tools ## Every browser test in Firefox
	cd frontend && TEST_BROWSER=firefox npm run test:browser

test-crates: owl ## Clippy and fuzzing on every conformance program's crate, both providers, and Valgrind
ifeq ($(wildcard $(CONFORMANCE)/run),)
	@echo "Skipped: $(CONFORMANCE) is not there."
else
	@scripts/need-packages valgrind:valgrind
	cd toolchain && cargo test --locked --workspace --test crates -- --ignored --skip verus
endif

test-hints: owl strip-tool ## Strip the hints from every example and conformance program: 90% must prove, in 3 times the time
	$(BIN)/python benchmarks/hints.py --strict

strip-tool:
	cargo build --manifest-path toolchain/Cargo.toml --target-dir toolchain/target --release --locked --bin owl-strip

test-verus: owl ## Both verifiers on the crate of every example and conformance program; needs Verus
	toolchain/tests/verification every-crate

test-mutants: owl ## 500 edits of generated crates that still build; VERUS_SAMPLE=0 if Verus is not installed
	toolchain/tests/verification mutants --verus $(or $(VERUS_SAMPLE),100)

test-attacks: ## Search every accepted program for an attack, with a larger budget; STEPS=N for another
	cd toolchain && OWL_ATTACK_BUDGET=$(or $(STEPS),20000000) cargo test --locked -p owl-attack --test attacks accepted:: -- --nocapture

FUZZ := cargo run --manifest-path toolchain/Cargo.toml --release --locked --package owl-fuzz

test-fuzz: .venv/installed ## Attack the accepted ones of 100,000 generated programs; SEEDS=FROM..TO for others
	$(FUZZ) -- run $(or $(SEEDS),0..100000)

test-fuzz-faults: .venv/installed ## Switch off 20 side conditions in turn, and report which the fuzzer catches
	$(FUZZ) --features faults -- faults $(or $(SEEDS),0..20000)

test-install: setup ## Install from a wheel and from git, and run the main job; builds everything afresh
	$(BIN)/pytest tests/installation

test-bare: .venv/installed ## Run `make run` on a Debian with next to nothing installed; builds everything afresh; needs root
	@scripts/need-packages debootstrap:debootstrap
	$(BIN)/pytest tests/bare

.venv/compose/bin/docker-compose:
	micromamba create --quiet --yes --prefix $(CURDIR)/.venv/compose --channel conda-forge docker-compose

test-compose: setup test-tools .venv/compose/bin/docker-compose ## Build the images and run a job through Compose; needs root
	@scripts/need-packages dockerd:docker.io debootstrap:debootstrap dpkg-scanpackages:dpkg-dev ip:iproute2
	PATH="$(CURDIR)/.venv/compose/bin:$$PATH" tests/compose/run

bench: setup host-tools strip-tool ## Measure; ONLY=toolchain|protocols|ide|service for one group
	@scripts/need-packages chromium:chromium ps:procps rsvg-convert:librsvg2-bin
	@benchmarks/run $(ONLY)
