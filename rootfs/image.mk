# Builds all that runs in the guest, and packs the image.

architecture = $(or $(shell top=. && . scripts/package/common.sh && architecture '$1' $2),\
	$(error ARCH is one of $(ARCHITECTURES)))
ARCHITECTURES := $(shell sed -n 's/^ *\.name = "\(.*\)",/\1/p' src/model/architecture.c)
HOST_ARCH := $(call architecture,$(shell uname -m),name)
# Only the command line sets ARCH: in the environment, it is meant for Linux's make.
ARCH := $(HOST_ARCH)
GUEST_ARCH := $(call architecture,$(ARCH),name)
# The image of another architecture than the host's has folders of its own.
FOREIGN := $(filter-out $(HOST_ARCH),$(GUEST_ARCH))
IMAGE := output$(FOREIGN:%=/%)
IMAGE_BUILD := $(BUILD)$(FOREIGN:%=/%)

.PHONY: always image check-reproducible
image: $(addprefix $(IMAGE)/,initramfs.cpio.gz manifest.json pgboot-bench symbols.cpio.gz \
	native.cpio.gz)

# Any other image that was built here must stay of the same version as the program.
all: image output/depmod
	+@for other in $(filter-out $(GUEST_ARCH),$(notdir $(wildcard $(ARCHITECTURES:%=output/%)))); do \
		$(MAKE) ARCH=$$other image || exit; done

# Packages are built in the cache and hard-linked here. A stamp changes when its package does.
PACKAGES := $(IMAGE_BUILD)/packages
SHIPPED := musl postgres busybox pgbouncer e2fsprogs xfsprogs
stamps = $(patsubst %,$(PACKAGES)/%.stamp,$1)

# The "+" lets the packages' builds share our job slots.
link_package = $(if $(findstring n,$(firstword -$(MAKEFLAGS))),:) \
	PGBOOT_ARCH=$1 scripts/package.sh link $* $(@D)
$(BUILD)/packages/%.stamp: always
	+@$(call link_package,$(HOST_ARCH))
$(BUILD)/$(GUEST_ARCH)/packages/%.stamp: always
	+@$(call link_package,$(GUEST_ARCH))

output/depmod: $(BUILD)/packages/kmod.stamp
	@install $(BUILD)/packages/kmod/host/depmod $@

$(foreach recipe,$(wildcard rootfs/packages/*),$(eval $(call stamps,$(notdir $(recipe))): \
	$(call stamps,$(shell sed -n "s/^needs='\(.*\)'/\1/p" $(recipe)))))

# The user's CC and CFLAGS are for the host tool; the image must not depend on them.
GUEST := $(IMAGE_BUILD)/guest
GUEST_CC := GUEST_SYSROOT=$(PACKAGES)/musl scripts/package/guest-cc.sh
GUEST_STRIP := $(if $(FOREIGN),$(call architecture,$(ARCH),machine)-linux-gnu-)strip -R .comment
GUEST_FLAGS := -O2 -ffunction-sections -fdata-sections $(call signed_char,$(GUEST_ARCH))
GUEST_LIBPQ := -L$(PACKAGES)/postgres/lib -lpq -lpgcommon_shlib -lpgport_shlib -pthread -lm
guest_objects = $(patsubst %.c,$(GUEST)/%.o,$(filter $1,$(SOURCES)))
INIT_OBJECTS := $(call guest_objects,init/%)
CLIENT_OBJECTS := $(call guest_objects,src/bench/% src/script/%)

$(INIT_OBJECTS): $(call stamps,kmod postgres)
$(call guest_objects,src/bench/%): $(call stamps,postgres)

$(GUEST)/%.o: %.c $(call stamps,musl)
	@mkdir -p $(@D)
	@echo "  MUSL-CC $<"
	@$(GUEST_CC) $(LANGUAGE) $(WARNINGS) $(GUEST_FLAGS) -isystem $(PACKAGES)/kmod/include \
		-isystem $(PACKAGES)/postgres/include -MMD -MP -c $< -o $@

$(GUEST)/libcommon.a: $(call guest_objects,$(COMMON_SOURCES))
	@rm -f $@ && ar rcsD $@ $^

$(GUEST)/init.symbols: $(INIT_OBJECTS) $(GUEST)/libcommon.a
	@echo "  LINK    init"
	@$(GUEST_CC) -Wl,--gc-sections $^ -L$(PACKAGES)/kmod/lib -lkmod $(GUEST_LIBPQ) -o $@

$(GUEST)/pgboot-bench.symbols: $(CLIENT_OBJECTS) $(GUEST)/libcommon.a $(call stamps,mimalloc)
	@echo "  LINK    pgboot-bench"
	@$(GUEST_CC) -Wl,--gc-sections $(filter-out %.stamp,$^) $(PACKAGES)/mimalloc/lib/allocator.o \
		$(GUEST_LIBPQ) -o $@

$(GUEST)/init.stripped: $(GUEST)/init.symbols
	@$(GUEST_STRIP) $< -o $@

$(IMAGE)/pgboot-bench: $(GUEST)/pgboot-bench.symbols
	@mkdir -p $(@D)
	@$(GUEST_STRIP) $< -o $@

$(BUILD)/pgboot-pack: $(patsubst %.c,$(BUILD)/host/%.o,$(COMMON_SOURCES) \
		$(filter src/image/% src/host/%,$(SOURCES)))
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(HOST_LIBS) -o $@

# Each recipe supplies its main licence. rootfs/licences has those of code bundled in a source.
RECIPES := $(sort $(notdir $(wildcard rootfs/packages/*)))
LICENCES := $(IMAGE_BUILD)/licences
$(LICENCES).stamp: LICENSE $(shell find rootfs/licences) $(call stamps,$(RECIPES))
	@rm -rf $(LICENCES) && cp -R rootfs/licences $(LICENCES)
	@set -e; for name in $(RECIPES); do \
		install -Dm 644 -t $(LICENCES)/$$name $(PACKAGES)/$$name/licences/*; done
	@install -Dm 644 -t $(LICENCES)/pgboot LICENSE
	@touch $@

$(IMAGE)/initramfs.cpio.gz $(IMAGE)/manifest.json &: $(BUILD)/pgboot-pack $(GUEST)/init.stripped \
		$(IMAGE)/pgboot-bench rootfs/image.mk rootfs/sources.txt $(shell find rootfs/skeleton) \
		$(call stamps,$(SHIPPED)) $(LICENCES).stamp
	@echo "  PACK    $(IMAGE)/initramfs.cpio.gz"
	@$< $(IMAGE)/initramfs.cpio.gz $(IMAGE)/manifest.json rootfs/sources.txt \
		"$$(top=. PGBOOT_ARCH=$(GUEST_ARCH) && . scripts/package/common.sh && toolchain)" \
		/=rootfs/skeleton $(SHIPPED:%=/=$(PACKAGES)/%/root) /licences=$(LICENCES) \
		/init=$(GUEST)/init.stripped /bin/pgboot-bench=$(IMAGE)/pgboot-bench

# The native server, which a boot gets if the experiment's oldest kernel can run it.
$(IMAGE)/native.cpio.gz: $(BUILD)/pgboot-pack rootfs/image.mk $(call stamps,postgres)
	@echo "  PACK    $@"
	@mkdir -p $(@D)
	@$< --archive native $@ /=$(PACKAGES)/postgres/native/root

# The names of functions, for what may run during a measurement. Only boots that profile get them.
PROFILED := musl postgres pgbouncer busybox
$(IMAGE)/symbols.cpio.gz: $(BUILD)/pgboot-pack $(GUEST)/init.symbols $(GUEST)/pgboot-bench.symbols \
		rootfs/image.mk $(call stamps,$(PROFILED))
	@echo "  PACK    $@"
	@mkdir -p $(@D)
	@$< --symbols $@ $(PROFILED:%=/=$(PACKAGES)/%/symbols) /=$(PACKAGES)/postgres/native/symbols \
		/init=$(GUEST)/init.symbols /bin/pgboot-bench=$(GUEST)/pgboot-bench.symbols

check-reproducible:
	@scripts/check-reproducible.sh $(GUEST_ARCH) $(IMAGE)
