# `make bench-watch` prints the table of docs/watch.md.
WATCH_TRIALS := $(BUILD)/bench/watch_trials
YEARS ?= 200

$(WATCH_TRIALS): $(patsubst %.c,$(BUILD)/host/%.o,tests/bench/watch_trials.c \
		tests/unit/watched_years.c tests/unit/histories.c) $(BUILD)/host/libpgboot.a
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(HOST_LIBS) -o $@

.PHONY: bench-watch
bench-watch: $(WATCH_TRIALS)
	@$< $(YEARS)

all-tests: $(WATCH_TRIALS)
