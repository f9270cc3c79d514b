# The build directory is laid out like an installation, so everything runs from it too.
VERSION := 0.1.0

prefix ?= /usr/local
# Where jobident.conf is looked for. By default that is $(prefix)/etc, or /etc for /usr.
sysconfdir ?=
# Where Slurm is installed, if not among the system's headers and libraries.
SLURM_PREFIX ?=
BUILD ?= build

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
LDFLAGS ?= -Wl,-z,relro,-z,now
OUR_CFLAGS := -std=c11 -D_GNU_SOURCE -I. -I$(BUILD) -fPIC -pthread -ffunction-sections \
	-Wall -Wextra -Wshadow -Wno-unused-parameter -Wno-format-truncation $(if $(WERROR),-Werror) \
	$(if $(SLURM_PREFIX),-isystem $(SLURM_PREFIX)/include)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed,--gc-sections -o $@
SLURM_DIRS := $(if $(SLURM_PREFIX),$(SLURM_PREFIX)/lib $(SLURM_PREFIX)/lib64)
SLURM_LIBS := $(foreach dir,$(SLURM_DIRS),-L$(dir) -Xlinker -rpath=$(dir)) -lslurm
# srun loads the plugin on login nodes too, so it should need nothing but libc.
PLUGIN_INIH = $(or $(filter /%,$(shell $(CC) -print-file-name=libinih.a)),-linih)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(1))))
objects_in = $(call objects,$(foreach dir,$(1),$(dir)/*.c $(dir)/*/*.c $(dir)/*/*/*.c))
# Each folder of common/ is one library. On a link line, a library may use only those after it.
common = $(patsubst %,$(BUILD)/obj/common/%.a,$(1))
LIBEXEC := $(BUILD)/libexec/jobident
PLUGIN := $(BUILD)/lib/jobident/jobident.so
NO_PROLOG_PLUGIN := $(BUILD)/lib/jobident/jobident-no-prolog.so
COMMANDS := $(BUILD)/bin/jobident $(BUILD)/bin/jobident-test-miner
HELPERS :=
# The programs that Slurm or the agent starts, and that keep uid 0.
ROOT_PROGRAMS := $(PLUGIN) $(addprefix $(LIBEXEC)/jobident-,prolog epilog agent opener code-reader labeller alerter)
MODELS := $(patsubst models/%,$(BUILD)/share/jobident/%,$(wildcard models/*.model))
DATA := $(addprefix $(BUILD)/share/jobident/,slack.json teams.json)
# Each of these is joined from the files of one folder of etc/.
JOINED := $(addprefix $(BUILD)/share/jobident/,catalogue.conf indicators.conf)
PROFILES := $(patsubst etc/%,$(BUILD)/share/jobident/%,$(wildcard etc/profiles/*.conf))
MANUAL := $(BUILD)/share/man
SOURCE_DIRS := spank prolog epilog agent helpers cli common decoy
SOURCES := $(sort $(shell find $(SOURCE_DIRS) -name '*.c'))

# V=1 shows each command.
Q := $(if $(V),,@)
ANNOUNCE = $(eval ANNOUNCE :=)@echo "Building jobident in $(BUILD)"

.PHONY: all install uninstall clean demo models bench root-lines count-root-lines FORCE
.DELETE_ON_ERROR:

all:
include $(shell find $(SOURCE_DIRS) -name link.mk)

all: $(COMMANDS) $(PLUGIN) $(NO_PROLOG_PLUGIN) $(HELPERS) $(MODELS) $(DATA) $(JOINED) $(PROFILES) $(MANUAL)/man1/jobident.1

$(BUILD)/build_options.h: FORCE
	@mkdir -p $(@D)
	@printf '#define VERSION "%s"\n#define SYSCONFDIR "%s"\n' '$(VERSION)' '$(sysconfdir)' >$@.$$$$ && \
		if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi

$(BUILD)/obj/%.o: %.c | $(BUILD)/build_options.h
	@mkdir -p $(@D)
	$(ANNOUNCE)
	$(Q)$(CC) $(OUR_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -MT '$$(BUILD)/obj/$*.o' -c -o $@ $<

# A library also depends on its folder, so that it loses the object of a file that was removed.
$(foreach dir,$(patsubst %/,%,$(sort $(dir $(filter common/%,$(SOURCES))))), \
	$(eval $(BUILD)/obj/$(dir).a: $(call objects,$(dir)/*.c) $(dir)/.))
$(BUILD)/obj/%.a:
	@rm -f $@
	$(Q)$(AR) qcs $@ $(filter %.o,$^)

$(COMMANDS) $(HELPERS):
	@mkdir -p $(@D)
	$(Q)$(LINK) $^ $(LIBS)

$(PLUGIN) $(NO_PROLOG_PLUGIN): spank/exports.map
	@mkdir -p $(@D)
	$(Q)$(LINK) -shared -Wl,--version-script=spank/exports.map $(filter-out %.map,$^) $(LIBS)

$(BUILD)/share/jobident/%.model: models/%.model
	@mkdir -p $(@D)
	@cp $< $@

$(DATA) $(PROFILES): $(BUILD)/share/jobident/%: etc/%
	@mkdir -p $(@D)
	@cp $< $@

$(BUILD)/share/jobident/catalogue.conf: $(wildcard etc/catalogue/*.conf) etc/catalogue/.
$(BUILD)/share/jobident/indicators.conf: $(wildcard etc/indicators/*.conf) etc/indicators/.
$(JOINED):
	@mkdir -p $(@D)
	@cat $(sort $(filter %.conf,$^)) >$@

# It writes all the pages, and this one last.
$(MANUAL)/man1/jobident.1: $(COMMANDS) etc/jobident.conf $(wildcard packaging/manual/*)
	$(Q)packaging/manual/write-pages.sh $(BUILD)

TOP = $(DESTDIR)$(prefix)
CONFIGURATION_DIR = $(or $(sysconfdir),$(patsubst /usr/etc,/etc,$(abspath $(prefix))/etc))
LOCALISE = sed -e 's|/usr/local/etc|@ETC@|g; s|/usr/local|@PREFIX@|g' \
	-e 's|@ETC@|$(CONFIGURATION_DIR)|g; s|@PREFIX@|$(abspath $(prefix))|g'
# $(call put,MODE,DIRECTORY,FILES) renames the files into place, so that a job which starts
# meanwhile meets the old one or the new, and never half of one.
put = install -D -m $(1) -t '$(TOP)/$(2)/.new' $(3) && mv -f '$(TOP)/$(2)/.new'/* '$(TOP)/$(2)' && \
	rmdir '$(TOP)/$(2)/.new'

# Slurm prints errors for a plugin that is missing, but not for a missing include. So the file that
# names the plugin comes after it, and goes before it.
install: all
	$(call put,644,share/jobident,$(MODELS) $(DATA) $(JOINED))
	$(call put,644,share/jobident/profiles,$(PROFILES))
	$(call put,755,libexec/jobident,$(HELPERS))
	$(call put,755,lib/jobident,$(PLUGIN) $(NO_PROLOG_PLUGIN))
	$(call put,755,bin,$(COMMANDS))
	install -D -m 644 -t '$(TOP)/share/doc/jobident' README.md LICENSE $(wildcard docs/*.*)
	install -D -m 644 -t '$(TOP)/share/man/man1' $(MANUAL)/man1/*
	install -D -m 644 packaging/completion.bash '$(TOP)/share/bash-completion/completions/jobident'
	install -D -m 644 -t '$(TOP)/lib/systemd/system' etc/jobident-train.service etc/jobident-train.timer
	install -D -m 644 -t '$(TOP)/share/man/man5' $(MANUAL)/man5/*
	install -m 644 etc/jobident.conf '$(TOP)/share/jobident'
	$(LOCALISE) -i '$(TOP)/lib/systemd/system/jobident-train.service' \
		'$(TOP)/share/jobident/jobident.conf' '$(TOP)/share/man/man5/jobident.conf.5'
	cd '$(TOP)/share/jobident' && echo 'optional $(abspath $(prefix))/lib/jobident/jobident.so' >.line && \
		chmod 644 .line && mv -f .line plugstack.conf

uninstall:
	rm -f '$(TOP)/share/jobident/plugstack.conf'
	rm -rf '$(TOP)/bin/jobident' '$(TOP)/bin/jobident-test-miner' '$(TOP)'/lib/systemd/system/jobident-train.* \
		'$(TOP)'/share/man/man[15]/jobident[-.]* '$(TOP)/share/bash-completion/completions/jobident' \
		$(foreach dir,lib libexec share share/doc,'$(TOP)/$(dir)/jobident')

clean:
	rm -rf $(BUILD)

# For the targets that build by themselves, after they have installed what the build needs.
SUBMAKE = $(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

# Without optimisation, no function is inlined and so lost from the count.
root-lines:
	@$(SUBMAKE) -s BUILD=$(BUILD)-root-lines CFLAGS='-O0 -g' count-root-lines
count-root-lines: $(ROOT_PROGRAMS)
	@scripts/root-lines.py $^

demo:
	@scripts/install-packages.sh build cluster applications
	@$(SUBMAKE) -s all
	@scripts/demo.sh $(BUILD)

$(BUILD)/list-tokens: $(call objects,models/list-tokens.c) $(call common,classify/train fingerprint base)
	$(Q)$(LINK) $^ -lfuzzy -lelf -lnettle -lxxhash -lm

models:
	@scripts/install-packages.sh build cluster applications corpus workloads
	@$(SUBMAKE) all $(BUILD)/list-tokens
	models/train-static.sh $(BUILD)
	@$(SUBMAKE) all
	models/train-dynamic.sh $(BUILD)
	@$(SUBMAKE) all

# Each script can also be run by itself, or for some of its parts. LUMOS names an index of that data set.
# ARCHER2_CSV and OPEN_CODES name the inputs that docs/catalogue.md describes under "Figures".
bench: CORPUS ?= $(BUILD)/corpus
bench:
	@scripts/install-packages.sh build cluster applications workloads tests corpus bench jobs
	@$(SUBMAKE) -s test-programs
	@models/fetch-corpus.sh $(CORPUS)
	@bench/rebuild-applications.sh $(BUILD)/rebuilt
	@bench/build-own-programs.sh $(BUILD)/own-programs
	@/usr/bin/python3 bench/static.py $(BUILD) $(CORPUS) $(BUILD)/rebuilt $(BUILD)/own-programs
	@/usr/bin/python3 bench/archer2.py $(BUILD) $(ARCHER2_CSV)
	@bench/fetch-file-readers.sh $(BUILD)/readers
	@/usr/bin/python3 bench/markers.py $(BUILD) $(CORPUS) $(BUILD)/readers/unpacked $(OPEN_CODES)
	@bench/fetch-job-software.sh $(BUILD)/job-software
	@/usr/bin/python3 bench/jobs.py $(BUILD) $(BUILD)/job-software
	@scripts/record-workloads.sh $(BUILD) $(BUILD)/measured/alone 12 0.5 1 1 2 3 1x2 others
	@scripts/record-workloads.sh $(BUILD) $(BUILD)/measured/shared 12 0.5 2 1 2 3
	@bench/other-builds.sh $(BUILD)/other-builds
	@scripts/record-workloads.sh $(BUILD) $(BUILD)/measured/builds 12 0.5 1 1:$(BUILD)/other-builds/builds.tsv
	@/usr/bin/python3 bench/dynamic.py $(BUILD) $(BUILD)/measured
	@$(SUBMAKE) -s bench-behaviour
	@bench/label-delay.sh $(BUILD)
	@bench/fetch-lookalikes.sh $(BUILD)/lookalikes
	@bench/indicators.sh $(BUILD) $(CORPUS) $(BUILD)/lookalikes $(BUILD)/own-programs $(BUILD)/rebuilt $(BUILD)/job-software
	@bench/unwanted.sh $(BUILD) $(CORPUS) $(BUILD)/lookalikes
	@bench/hashing/crackers.sh $(BUILD) $(CORPUS)
	@bench/hashing/loops.sh $(BUILD)
	@bench/cleanups.sh $(BUILD)
	@bench/nfs-cleanup.sh $(BUILD)
	@/usr/bin/python3 bench/costs.py $(BUILD)
	@/usr/bin/python3 bench/large_node.py $(BUILD)
	@/usr/bin/python3 bench/scale.py $(BUILD)
	@/usr/bin/python3 bench/labels.py $(BUILD)
	@/usr/bin/python3 bench/training.py $(BUILD)
	@bench/report.sh $(BUILD)
	@/usr/bin/python3 bench/archive.py $(BUILD)

include tests/tests.mk $(wildcard tests/*/*.mk tests/unit/*/*.mk packaging/*.mk)
-include $(patsubst %.c,$(BUILD)/obj/%.d,$(SOURCES) $(TEST_SOURCES))
