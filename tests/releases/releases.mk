# Other releases of Slurm than this machine's. FILES names some of the cluster tests.
RELEASES := $(abspath $(BUILD))/releases
IN_CHROOT := tests/releases/in-chroot.sh $(RELEASES)
SHELL_FILES += $(wildcard tests/releases/*.sh)

.PHONY: check-slurm check-slurm-cluster check-slurm-newest check-slurm-mismatch chroot-programs

check-slurm:
	@$(MAKE) --no-print-directory -j1 -k check-slurm-newest check-slurm-mismatch check-slurm-cluster

chroot-programs:
	@$(IN_CHROOT) make -s -j$(shell nproc) test-programs

check-slurm-cluster: chroot-programs
	@$(IN_CHROOT) make --no-print-directory -k $(or $(FILES),check-cluster)

# $(call build_against,DEBIAN-RELEASE): with this machine's compiler and other libraries, as at a site
# that has its own Slurm. That libslurm may need a newer libc, but it is only linked with, never run.
build_against = scripts/install-packages.sh build releases && \
	tests/releases/fetch-libslurm.sh $(RELEASES) $(1) && \
	$(SUBMAKE) -s WERROR=1 BUILD=$(RELEASES)/$(1).build SLURM_PREFIX=$(RELEASES)/$(1).slurm \
		LDFLAGS='$(LDFLAGS) -Wl,--allow-shlib-undefined' all

check-slurm-newest:
	@$(call build_against,unstable)

# This machine's Slurm gets a plugin for 24.11, and the chroot's gets one for this machine's.
check-slurm-mismatch: chroot-programs
	@scripts/install-packages.sh build cluster tests
	@$(SUBMAKE) -s all
	@$(call build_against,trixie)
	@OTHER_PLUGIN=$(RELEASES)/trixie.build/lib/jobident/jobident.so $(BATS) tests/releases
	@cp $(PLUGIN) $(RELEASES)/trixie/build/other.so
	@$(IN_CHROOT) env OTHER_PLUGIN=/build/other.so bats --formatter tap tests/releases
