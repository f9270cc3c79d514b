# The tarball, and the packages that are built from it. They land in $(BUILD)/packages.
PACKAGES := $(abspath $(BUILD))/packages
TARBALL := $(PACKAGES)/jobident-$(VERSION).tar.gz
# Who builds the packages, and the name of the site's RPM of Slurm, such as slurm-ohpc.
MAINTAINER ?= jobident maintainers <maintainers@jobident.invalid>
SLURM_RPM ?= slurm
PACKAGING := MAKEFLAGS= MAINTAINER='$(MAINTAINER)' SLURM_RPM='$(SLURM_RPM)' SLURM_PREFIX='$(SLURM_PREFIX)'

SHELL_FILES += $(wildcard packaging/*.sh packaging/*.bash packaging/*/*.sh)

PACKAGE_TESTS := $(wildcard tests/packages/*.bats)

.PHONY: dist deb rpm check-packages $(PACKAGE_TESTS)

dist:
	@packaging/build.sh dist $(TARBALL)

deb rpm: dist
	@scripts/install-packages.sh build $@
	@$(PACKAGING) packaging/build.sh $@ $(TARBALL)

check-packages:
	@scripts/install-packages.sh build cluster applications tests deb rpm packages
	@$(MAKE) --no-print-directory -j2 deb rpm
	@$(MAKE) --no-print-directory -j2 -k --output-sync=target $(PACKAGE_TESTS)

$(PACKAGE_TESTS):
	@$(BATS) $@
