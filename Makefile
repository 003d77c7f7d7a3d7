# The entry points. rootfs/image.mk builds all that runs in the guest.

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all all-tests deps run test test-unit test-e2e test-kernels test-slow lint format clean

all: output/pgboot

BUILD := output/build
WARNINGS := -Wall -Wextra -Werror -Wstrict-prototypes -Wmissing-prototypes -Wshadow -Wformat=2 \
	-Wvla -Wundef
LANGUAGE := -std=c17 -D_GNU_SOURCE -iquote src -iquote .
CFLAGS ?= -O2 -g
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
HOST_LIBS := -lsqlite3 -linih -ljansson -lcsv -larchive -lcurl -lyaml -lfdisk -lblkid -lz -lm

# A program's entry point is its main.c; all else goes into a library.
SOURCES := $(sort $(wildcard src/*/*.c init/*.c))
LIBRARY_SOURCES := $(filter-out %/main.c,$(SOURCES))
HOST_SOURCES := $(filter-out src/bench/% init/%,$(LIBRARY_SOURCES))
CLI_SOURCES := $(filter src/cli/%,$(SOURCES))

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
include src/report/page.mk
include $(wildcard scripts/*.mk)

deps:
	@scripts/deps.sh run test

# Packages come first, so the build is a make of its own.
run:
	@scripts/deps.sh run
	@$(MAKE) all
	@scripts/debian-kernel.sh debian
	cd output && ./pgboot run --set boots=1

# Unit tests link guest code too, against Debian's libpq and libkmod.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/unit/%,$(sort $(wildcard tests/unit/*_test.c)))
UNIT_SUPPORT := $(filter-out %_test.c,$(wildcard tests/unit/*.c))
UNIT_FLAGS := $(LANGUAGE) -isystem /usr/include/postgresql

$(BUILD)/unit/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(UNIT_FLAGS) $(WARNINGS) $(SANITIZE) -MMD -MP -c $< -o $@

$(BUILD)/unit/libpgboot.a: $(patsubst %.c,$(BUILD)/unit/%.o,$(LIBRARY_SOURCES) $(UNIT_SUPPORT))
	@rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/unit/%_test: $(BUILD)/unit/%_test.o $(BUILD)/unit/libpgboot.a
	@$(CC) $(SANITIZE) $^ $(HOST_LIBS) -lcmocka -lpq -lkmod -pthread -o $@

E2E_TESTS := $(sort $(wildcard tests/e2e/*.bats))

-include $(wildcard tests/*/*.mk)
all-tests: all $(UNIT_TESTS)

test:
	@scripts/deps.sh run test
	@$(MAKE) all-tests
	@scripts/debian-kernel.sh debian debian-6.12
	@scripts/run-tests.sh $(UNIT_TESTS) $(E2E_TESTS)

test-unit: $(UNIT_TESTS)
	@scripts/run-tests.sh $(UNIT_TESTS)

test-e2e: all-tests
	@scripts/run-tests.sh $(E2E_TESTS)

# KERNELS may name some; by default all of the cache.
test-kernels: all
	@tests/kernels/run.sh output/test-kernels $(KERNELS)

test-slow:
	@scripts/deps.sh run test slow
	@$(MAKE) all
	@scripts/run-tests.sh $(sort $(wildcard tests/slow/*.bats))

C_FILES := $(sort $(shell find src init tests rootfs -name '*.[ch]' 2>/dev/null))
SHELL_FILES := $(sort $(wildcard .ci/run scripts/*.sh scripts/*/*.sh rootfs/packages/* rootfs/support/*.sh \
	tests/*/*.sh tests/data/*/*.sh tests/*/*.bash tests/*/*.bats))

# How far the static analyzer follows each function's paths. This is clang's own default.
ANALYZER_NODES := 225000
ANALYZER := -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(C_FILES))
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(UNIT_FLAGS) $(ANALYZER) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

lint: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))
	@clang-format --dry-run --Werror $(C_FILES)
	@shellcheck --external-sources $(SHELL_FILES)
	@scripts/check-folders.sh
	@pyflakes3 $(wildcard tests/*/*.py)
	@echo "lint: nothing was found"

format:
	@clang-format -i $(C_FILES)

clean:
	@find output -mindepth 1 -maxdepth 1 ! -name .gitignore -exec rm -rf {} +

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
