# The guest's own profiler as a program for the host, and a load for it.
PROFILER_TOOLS := $(BUILD)/profiler/record $(BUILD)/profiler/known-load
all-tests: $(PROFILER_TOOLS)

$(BUILD)/profiler/record: $(call guest_objects,tests/profiler/record.c init/topology.c \
		init/profile.c init/profile_events.c init/profile_tree.c) $(GUEST)/libcommon.a
$(BUILD)/profiler/known-load: $(GUEST)/tests/profiler/known_load.o

$(PROFILER_TOOLS):
	@mkdir -p $(@D)
	@$(GUEST_CC) -Wl,--gc-sections $^ -o $@
