# Gathers what a distributor of the image must offer with it. The folder also serves an offline
# build, as PGBOOT_SOURCES.
.PHONY: sources
sources: dist
	@scripts/package/sources.sh output/sources $(DIST_TARBALL)
