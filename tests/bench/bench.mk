# `make bench` runs each script in this folder. They measure, and pass whatever they find.

.PHONY: bench
bench: all
	@set -e; for script in $(sort $(wildcard tests/bench/*.sh)); do echo "# $$script"; $$script; done
