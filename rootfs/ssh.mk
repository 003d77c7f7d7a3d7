# What pgboot copies to a machine that it reaches over SSH. None of it is in the image.

SSH_PACKAGES := dropbear kexec-tools
SSH_SCRIPTS := src/box/ssh/inspect.sh src/box/ssh/start.sh
image: $(IMAGE)/ssh/agent

$(call stamps,$(SSH_PACKAGES)): $(call stamps,musl)

$(GUEST)/agent.symbols: $(call guest_objects,src/agent/%) $(GUEST)/libcommon.a
	@$(GUEST_CC) -Wl,--gc-sections $^ -o $@

# The agent is written last, and stands for the folder.
$(IMAGE)/ssh/agent: $(GUEST)/agent.symbols $(SSH_SCRIPTS) $(call stamps,$(SSH_PACKAGES)) rootfs/ssh.mk
	@echo "  PACK    $(@D)"
	@rm -rf $(@D) && mkdir -p $(@D)/licences
	@install -m 644 $(SSH_SCRIPTS) $(@D)
	@set -e; for name in $(SSH_PACKAGES); do \
		install $(PACKAGES)/$$name/root/* $(@D); \
		cp -R $(PACKAGES)/$$name/licences $(@D)/licences/$$name; done
	@$(GUEST_STRIP) $< -o $@
