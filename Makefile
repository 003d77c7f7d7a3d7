# The entry points. rootfs/image.mk builds all that runs in the guest.

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all deps run clean

all: output/pgboot

BUILD := output/build
# A newer compiler's warning must not stop a user's build, so only the tests set WERROR.
WARNINGS = -Wall -Wextra $(WERROR) -Wstrict-prototypes -Wmissing-prototypes -Wshadow \
	-Wformat=2 -Wvla -Wundef
LANGUAGE := -std=c17 -D_GNU_SOURCE -iquote src -iquote .
# Text must be handled alike on all architectures, and only x86's char is signed by default.
signed_char = $(if $(filter x86%,$1),,-fsigned-char)
LANGUAGE += $(call signed_char,$(shell uname -m))
CFLAGS ?= -O2 -g
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
HOST_LIBS := -lsqlite3 -ljansson -lcsv -larchive -lcurl -lyaml -lfdisk -lblkid -lz -lm

# A program's entry point is its main.c; all else goes into a library.
SOURCES := $(sort $(shell find src init -name '*.c'))
LIBRARY_SOURCES := $(filter-out %/main.c,$(SOURCES))
HOST_SOURCES := $(filter-out src/bench/% src/counter/% init/%,$(LIBRARY_SOURCES))
CLI_SOURCES := $(filter src/cli/%,$(SOURCES))
# What host and guest share.
COMMON_SOURCES := $(filter src/util/% src/model/% src/format/%,$(SOURCES))

$(BUILD)/host/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/host/libpgboot.a: $(patsubst %.c,$(BUILD)/host/%.o,$(filter-out src/cli/%,$(HOST_SOURCES)))
	@rm -f $@ && $(AR) rcs $@ $^

output/pgboot: $(CLI_SOURCES:%.c=$(BUILD)/host/%.o) $(BUILD)/host/libpgboot.a
	@echo "  LINK    $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(HOST_LIBS) -o $@

include rootfs/image.mk
include $(filter-out rootfs/image.mk,$(wildcard rootfs/*.mk))
include src/report/page.mk
include $(wildcard scripts/*.mk)

deps:
	@scripts/deps.sh run $(FOREIGN) lint test

# Packages come first, so the build is a make of its own.
run:
	@scripts/deps.sh run $(FOREIGN)
	@$(MAKE) all
	@output/pgboot kernel fetch debian$(FOREIGN:%=+%)
	cd output && ./pgboot run --set boots=1 --set duration=10s --set warmup=1s \
		$(FOREIGN:%=--set kernel=debian+%)

include tests/tests.mk tests/lint.mk

clean:
	@find output -mindepth 1 -maxdepth 1 ! -name .gitignore -exec rm -rf {} +

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
