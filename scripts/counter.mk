# The instruction counter, a plugin of QEMU, for each version of QEMU's interface.

COUNTERS := $(patsubst %,output/counter-%.so,1 2 7)
COUNTER_SOURCES := $(wildcard src/counter/*.c) src/util/intern.c src/util/mem.c

all: $(COUNTERS)

output/counter-%.so: $(COUNTER_SOURCES) $(wildcard src/counter/*.h) src/format/counter_mailbox.h
	@echo "  LINK    $@"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -DINTERFACE=$* -shared -fPIC \
		-fvisibility=hidden $(LDFLAGS) $(COUNTER_SOURCES) -o $@
