# The man pages, and the ways to take pgboot elsewhere: install, dist and deb.

.PHONY: install uninstall dist deb

PREFIX ?= /usr/local
release_fact = $(shell sed -n 's/^.define PGBOOT_$1 "\(.*\)"/\1/p' src/model/version.h)
VERSION := $(call release_fact,VERSION)
DIST_TARBALL := output/pgboot-$(VERSION).tar.gz
DEB := output/pgboot_$(VERSION)_$(call architecture,$(HOST_ARCH),debian).deb

# They need the host's own client.
all: $(if $(FOREIGN),,output/man/man1/pgboot.1)

$(BUILD)/pgboot-man: $(patsubst %.c,$(BUILD)/host/%.o,src/manual/main.c \
		$(filter-out %/main.c,$(CLI_SOURCES))) $(BUILD)/host/libpgboot.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(HOST_LIBS) -o $@

output/man/man1/pgboot.1: $(BUILD)/pgboot-man output/pgboot-bench
	@echo "  MAN     output/man"
	@rm -rf output/man && $< output/man output/pgboot-bench

# The environment carries a path with any quotes in it.
install uninstall: export PGBOOT_TARGET = $(DESTDIR)$(PREFIX)

# After `make`, `sudo make install` must not build all again, in root's cache and the user's tree.
install: $(shell [ -e output/pgboot ] && [ ! -O output/pgboot ] || echo all)
	@scripts/install.sh install "$$PGBOOT_TARGET"

uninstall:
	@scripts/install.sh uninstall "$$PGBOOT_TARGET"

# The date of every file in the archives.
dist deb: export PGBOOT_EPOCH = $(shell date -u -d $(call release_fact,RELEASE_DATE) +%s)

dist:
	@echo "  DIST    $(DIST_TARBALL)"
	@scripts/dist.sh pgboot-$(VERSION) $(DIST_TARBALL)

deb: all
	@echo "  DEB     $(DEB)"
	@scripts/deb/build.sh $(VERSION) $(DEB)
