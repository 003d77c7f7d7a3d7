# The test programs, and the targets that run them.

.PHONY: all-tests test test-full test-unit test-e2e test-kernels test-slow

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

# $(call bats_files,FOLDER,NAMES): the named files come first. Naming the longest keeps all CPUs
# busy until the end.
bats_files = $(2:%=$1/%.bats) $(filter-out $(2:%=$1/%.bats),$(sort $(wildcard $1/*.bats)))

E2E_TESTS := $(call bats_files,tests/e2e,failures profiler tuning bisect box-faults pxe run \
	appliance client client-flags resume old-kernel-guard)
FULL_TESTS := $(call bats_files,tests/full,bisect-postgres experiments postgres-build box-campaign \
	tuning explain disk-standalone failures pxe disk-guest appliance pxe-dnsmasq install \
	postgres-import soak old-kernel-guard run lava client-trouble report)

-include $(wildcard tests/*/*.mk)
all-tests: all $(UNIT_TESTS)
all-tests $(UNIT_TESTS): WERROR := -Werror

# The quick tier.
test:
	@scripts/deps.sh run test
	@$(MAKE) all-tests
	@output/pgboot kernel fetch debian debian:trixie
	@scripts/run-tests.sh $(E2E_TESTS) $(UNIT_TESTS)

# What the quick tier leaves out. The analyzer gets a third of its usual budget.
test-full:
	@scripts/deps.sh run lint test full
	@$(MAKE) all-tests analyze ANALYZER_NODES=75000
	@output/pgboot kernel fetch debian debian:bullseye/5.10 debian:bookworm debian:trixie \
		debian:trixie-backports/6.18 debian:trixie-backports/7.3
	@scripts/run-tests.sh --no-skips $(FULL_TESTS)

test-unit: $(UNIT_TESTS)
	@scripts/run-tests.sh $(UNIT_TESTS)

test-e2e: all-tests
	@scripts/run-tests.sh $(E2E_TESTS)

# KERNELS may name some; by default all of the cache.
test-kernels: all
	@tests/kernels/run.sh output/test-kernels $(KERNELS)

test-slow:
	@scripts/deps.sh run lint test full slow arm64
	@$(MAKE) all
	@scripts/run-tests.sh $(sort $(wildcard tests/slow/*.bats))
