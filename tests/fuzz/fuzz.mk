# Each fuzz_NAME.c here is a libFuzzer target, and may call any function of the product that is not
# static. FUZZ names some of them. FUZZ_SECONDS is the time for all together.
FUZZ ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(sort $(wildcard tests/fuzz/fuzz_*.c)))
FUZZ_SECONDS ?= 300
# 0 draws one.
FUZZ_SEED ?= 0

# A number too large for its integer type is undefined too, but not in UBSan's default set. Clang's
# check of pointers objects to NULL + 0, the end of every empty array here, which GCC and C2y allow.
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,float-cast-overflow $(SANITIZERS) \
	-fno-sanitize=pointer-overflow -Wno-unknown-warning-option
FUZZ_PRODUCT := $(BUILD)/obj/libproduct.a
SHELL_FILES += $(wildcard tests/fuzz/*.sh)

.PHONY: fuzz fuzz-programs

$(FUZZ_PRODUCT): $(call objects,$(filter-out %/main.c spank/%,$(SOURCES)))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/bin/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(call objects,tests/fuzz/support.c) $(FUZZ_PRODUCT)
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@$(LINK) -fsanitize=fuzzer $^ $(LIBS) $(SLURM_LIBS) \
		$$(sed -n 's/^STAND_IN(\(.*\));/-Wl,--wrap=\1/p' tests/fuzz/support.c tests/fuzz/fuzz_$*.c)

fuzz-programs: $(FUZZ:%=$(BUILD)/bin/fuzz_%) $(MODELS) $(DATA) $(PROFILES)

fuzz:
	@scripts/install-packages.sh build fuzz
	@$(SUBMAKE) -s BUILD=$(BUILD)-fuzz CC=clang WERROR= CFLAGS='$(FUZZ_CFLAGS)' fuzz-programs
	@tests/fuzz/run.sh $(BUILD)-fuzz $(FUZZ_SECONDS) $(FUZZ_SEED) $(FUZZ)
