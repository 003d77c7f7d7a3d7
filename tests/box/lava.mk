.PHONY: lint-lava
lint: lint-lava
lint-lava:
	@mypy --strict --no-error-summary --cache-dir $(BUILD)/mypy tests/box/lava.py
