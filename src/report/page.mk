# What every HTML report embeds: the style sheet, the chart library and the page's script.

# Debian's and Ubuntu's packages, or else the same versions from npm. Any node_modules folder with
# these modules will do too.
D3_FROM_NPM := $(BUILD)/d3/node_modules
D3_DIR ?= $(if $(wildcard /usr/share/nodejs/d3-scale),/usr/share/nodejs,$(D3_FROM_NPM))
D3_MODULES := $(addprefix d3-,array collection color format interpolate scale path shape selection \
	hierarchy)
D3_SCRIPTS := $(foreach name,$(D3_MODULES),$(D3_DIR)/$(name)/dist/$(name).min.js)
D3_LICENCES := $(foreach name,$(D3_MODULES),$(if $(filter /usr/share/nodejs,$(D3_DIR)), \
	/usr/share/doc/node-$(name)/copyright,$(D3_DIR)/$(name)/LICENSE))

# In the order in which they run.
PAGE_SCRIPTS := $(patsubst %,src/report/page/%.js,basics view theme tooltip figure plot steps points \
	timelines flame verdicts map details findings explain print main)
PAGE_ASSETS := $(BUILD)/page/assets.html
PAGE_LICENCES := $(BUILD)/page/d3-licences

$(BUILD)/host/src/report/html.o $(BUILD)/unit/src/report/html.o: $(PAGE_ASSETS)

$(D3_FROM_NPM): $(wildcard src/report/d3/*.json)
	@command -v npm >/dev/null || { echo "D3 is missing: run \`make deps\`, or set D3_DIR" >&2; exit 1; }
	@echo "  FETCH   d3"
	@mkdir -p $(@D) && cp $^ $(@D)
	@cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error >/dev/null
	@touch $@

$(PAGE_LICENCES): $(filter $(D3_FROM_NPM),$(D3_DIR)) $(wildcard $(D3_SCRIPTS)) src/report/page.mk
	@mkdir -p $(@D)
	@for file in $(D3_SCRIPTS) $(D3_LICENCES); do [ -f "$$file" ] || \
		{ echo "$$file is missing: run \`make deps\`, or set D3_DIR" >&2; exit 1; }; done
	@awk 1 $(D3_LICENCES) >$@

$(PAGE_ASSETS): src/report/page/style.css $(PAGE_SCRIPTS) $(PAGE_LICENCES)
	@echo "  PAGE    $@"
	@{ echo '<style>'; cat $<; echo '</style>'; \
		echo '<script type="text/plain" id="licences">'; cat $(PAGE_LICENCES); echo '</script>'; \
		echo '<script>'; awk 1 $(D3_SCRIPTS); echo '</script>'; \
		echo '<script>'; cat $(PAGE_SCRIPTS); echo '</script>'; } >$@

.PHONY: lint-page
lint: lint-page
lint-page:
	@tsc --project src/report/page
