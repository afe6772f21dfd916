.PHONY: help install demo test lint fmt generate bench dist licences release-check chaos soak fuzz api-fuzz

help: ## List these tasks
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

install: ## Install what is missing of PostGIS, Java, Kafka and the build tools
	@scripts/install

demo: install ## Turn synthetic tweets in Kafka into hexagon counts in PostGIS, and a live map
	@scripts/demo

test: ## Run every test, on a real Kafka, PostGIS and Chromium
	@scripts/install --test
	scripts/services run cargo test --locked --workspace --features failpoints

lint: ## Check the Rust, JavaScript, shell, Java and Python
	@scripts/install --lint
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --features failpoints -- -D warnings
	scripts/lint-other-languages

fmt: ## Format the Rust, JavaScript and CSS
	cargo fmt --all
	npm run --silent format

generate: ## Rewrite docs/reference.md and schemas/ from the key declarations
	HEXLINE_GENERATE=1 cargo test --locked --workspace --features failpoints --lib the_generated_files_are_current

bench: install ## Run the benchmarks; QUICK=1 for a short run
	QUICK=$(QUICK) bench/run

dist: install ## Build a tarball and a .deb, in target/dist
	scripts/dist

licences: ## Check the crates' licences, with cargo-deny
	cargo deny --version >/dev/null 2>&1 || cargo install --locked cargo-deny
	cargo deny --locked check licenses

release-check: install ## Check the Compose file, the licences, both installs, the packages and the demo
	scripts/release-check

LONG_TEST = cargo build --locked --release && HEXLINE_BINARY=$(CURDIR)/target/release/hexline \
	scripts/services run cargo test --locked --workspace --features failpoints --test black_box -- --ignored --nocapture

chaos: install ## Inject 500 faults into 3 workers, 3 brokers and PostgreSQL; FAULTS, SEED, OUTAGE_SECONDS
	$(LONG_TEST) many_faults_on_three_brokers

soak: install ## Watch memory and table bloat under load for 30 MINUTES
	$(LONG_TEST) memory_and_bloat_level_off

fuzz: ## Fuzz each parser for 10 MINUTES; needs cargo-fuzz
	fuzz/run

api-fuzz: install ## Look for server errors in the REST API with Schemathesis
	cargo build --locked
	scripts/services run scripts/api-fuzz/run
