# Tests and linters. The targets without a dash first install what they need.
TEST_SOURCES := $(sort $(shell find tests -name '*.c'))
# The programs lie in one directory, from which they find the build's models and profiles.
UNIT_SOURCES := $(wildcard tests/unit/*/test_*.c)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/tests/%,$(notdir $(UNIT_SOURCES)))
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
BATS := BUILD=$(abspath $(BUILD)) bats --formatter tap --print-output-on-failure
C_FILES := $(shell find $(SOURCE_DIRS) tests bench/hooks models -name '*.[ch]')
SHELL_FILES := .ci/run $(wildcard scripts/*.sh tests/programs/*.sh models/*.sh bench/*.sh bench/hashing/*.sh) $(shell find tests -name '*.bash' -o -name '*.bats')

CLUSTER_TESTS := $(wildcard tests/cluster/*/*.bats)

.PHONY: $(CLUSTER_TESTS) check sanitize lint lint-structure test-programs check-unit check-cli check-cluster bench-behaviour
.SECONDARY: $(call objects,$(TEST_SOURCES))

# A test may call any function of the product that is not static.
PRODUCT := $(BUILD)/obj/product.a
PRODUCT_LIBS = -lfuzzy -lelf -lnettle -ljson-c -lcsv -linih -lxxhash -lzip -lsqlite3 -lcapstone -lseccomp -lcap-ng -lcurl -ldl -lm $(SLURM_LIBS)
$(PRODUCT): $(call objects,$(filter-out %/main.c agent/supervisor.c spank/%,$(SOURCES)))

# The linker puts a test's stand-ins in front of the real functions. They are found by their
# declarations: STAND_IN(NAME), MAY_FAIL(..., NAME, ...) or "__wrap_NAME".
STAND_INS = 's/^STAND_IN\((\w+)\);/\1/p; s/^MAY_FAIL\(([^,]*, ){3}(\w+),.*/\2/p; s/.*"__wrap_(\w+)".*/\1/p'
WRAPS = $(addprefix -Xlinker --wrap=,$(shell sed -nE $(STAND_INS) $(patsubst $(BUILD)/obj/%.o,%.c,$(filter %.o,$^))))
LINK_TEST = mkdir -p $(@D) && $(LINK) $(filter %.o,$^) $(PRODUCT) $(WRAPS) $(PRODUCT_LIBS)

$(foreach source,$(UNIT_SOURCES),$(eval $(BUILD)/tests/$(basename $(notdir $(source))): $(call objects,$(source))))
$(UNIT_TESTS): $(PRODUCT)
	$(Q)$(LINK_TEST) -lcmocka

TEST_TOOLS := $(BUILD)/tests/clock-cost $(BUILD)/tests/numbers $(BUILD)/tests/measure $(BUILD)/tests/find_packages $(BUILD)/tests/marker-scan \
	$(BUILD)/tests/decode-windows $(BUILD)/tests/classify-records $(BUILD)/tests/many-cpus
$(TEST_TOOLS): $(BUILD)/tests/%: $(BUILD)/obj/tests/programs/%.o $(PRODUCT)
	$(Q)$(LINK_TEST)

test-programs: all $(UNIT_TESTS) $(TEST_TOOLS)

check-unit: test-programs
	@status=0; for test in $(UNIT_TESTS); do $$test || status=1; done; exit $$status

check-cli: test-programs
	@$(BATS) --recursive tests/cli

# Each file has a cluster of its own and mostly waits for Slurm, so several run at a time.
CLUSTER_JOBS ?= 4
check-cluster: all $(TEST_TOOLS)
	@$(MAKE) --no-print-directory -j$(CLUSTER_JOBS) -k --output-sync=target $(CLUSTER_TESTS)

$(CLUSTER_TESTS):
	@$(BATS) $@

# The tests that replay recorded metrics, with real ones. They need an idle machine.
# METRICS=record makes tests/recorded again.
METRICS ?= live
bench-behaviour: all
	@METRICS=$(METRICS) $(BATS) tests/cluster/metrics/learn_behaviour.bats

check:
	@scripts/install-packages.sh build cluster applications tests
	@$(SUBMAKE) test-programs
	@$(MAKE) --no-print-directory -j1 -k check-unit check-cli check-cluster

# The unit and command-line tests again, under ASan and UBSan. Their own exit status for a finding
# would pass for jobident's.
sanitize: export ASAN_OPTIONS := exitcode=99
sanitize: export UBSAN_OPTIONS := exitcode=99:print_stacktrace=1
sanitize: SANITIZED := BUILD=$(BUILD)-sanitized CFLAGS='-O1 -g $(SANITIZERS)'
sanitize:
	@scripts/install-packages.sh build applications tests
	@$(SUBMAKE) $(SANITIZED) test-programs
	@$(MAKE) --no-print-directory -j1 -k $(SANITIZED) check-unit check-cli

# The static analyser takes most of the time, so it gets a third of its usual steps for each function.
# The last flag keeps clang from printing how many warnings it has hidden in system headers.
TIDY_FLAGS ?= -Xclang -analyzer-config -Xclang max-nodes=75000 -fno-caret-diagnostics
lint:
	@scripts/install-packages.sh build tests lint
	@$(SUBMAKE) -s lint-structure
	@echo clang-format
	@clang-format --dry-run --Werror $(C_FILES)
	@echo shellcheck
	@shellcheck --external-sources $(SHELL_FILES)
	/usr/bin/python3 -m flake8 --max-line-length=120 bench models scripts tests
	/usr/bin/python3 -m mypy --strict --ignore-missing-imports bench models scripts
	@echo clang-tidy
	@printf '%s\n' $(SOURCES) $(TEST_SOURCES) | xargs -P$(shell nproc) -I{} clang-tidy --quiet {} -- \
		$(filter-out -Wno-format-truncation,$(OUR_CFLAGS)) $(TIDY_FLAGS)

lint-structure: $(call objects,$(SOURCES))
	@echo check-structure
	@scripts/check-structure.py $(BUILD)/obj $(SOURCE_DIRS)
