# The guard that makes a new kernel refuse what Linux 2.6.9 refuses, and a probe that tests it.

GUARD := $(BUILD)/guard
all-tests: $(GUARD)/guard.cpio.gz

$(GUARD)/guard $(GUARD)/probe: $(GUARD)/%: $(GUEST)/tests/guard/%.o
	@mkdir -p $(@D)
	@$(GUEST_CC) -s $< -o $@

$(GUARD)/guard.cpio.gz: $(GUARD)/guard $(GUARD)/probe
	@cd $(@D) && printf '%s\n' $(^F) | cpio --quiet -o -H newc -R 0:0 -O guard.cpio && gzip -nf guard.cpio
