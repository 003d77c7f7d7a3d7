# Each tests/fuzz/NAME.c that has a folder seeds/NAME is a libFuzzer target. `make test` replays
# the seeds, and `make fuzz` searches for more.
FUZZ := $(BUILD)/fuzz
FUZZ_TARGETS ?= $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZ_SECONDS ?= 600
FUZZ_OBJECTS := $(FUZZ)/objects

$(FUZZ_OBJECTS)/%.o: %.c
	@mkdir -p $(@D)
	@clang $(UNIT_FLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

$(FUZZ_OBJECTS)/src/report/html.o: $(PAGE_ASSETS)

$(FUZZ_OBJECTS)/libpgboot.a: $(patsubst %.c,$(FUZZ_OBJECTS)/%.o,$(LIBRARY_SOURCES) tests/fuzz/support.c)
	@rm -f $@ && $(AR) rcs $@ $^

$(FUZZ_TARGETS:%=$(FUZZ)/%): $(FUZZ)/%: $(FUZZ_OBJECTS)/tests/fuzz/%.o $(FUZZ_OBJECTS)/libpgboot.a
	@clang $(SANITIZE) -fsanitize=fuzzer $^ $(HOST_LIBS) -lpq -lkmod -pthread -o $@

all-tests: $(FUZZ_TARGETS:%=$(FUZZ)/%)

.PHONY: fuzz $(FUZZ_TARGETS:%=fuzz-%)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: $(FUZZ)/%
	@tests/fuzz/search.sh $< output/fuzz/$* $(FUZZ_SECONDS)
