# Included by the root Makefile, so paths start at the root.
NPM_CLIENT := clients/typescript

.PHONY: client-npm lint-typescript typescript-types

# The log level hides a warning that version 7 of `ai`, which only the tests use, asks for Node 22.
$(NPM_CLIENT)/node_modules/.ready: $(NPM_CLIENT)/package.json $(NPM_CLIENT)/package-lock.json
	cd $(NPM_CLIENT) && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

client-npm: $(NPM_CLIENT)/node_modules/.ready
	mkdir -p dist
	rm -f dist/elicit-client-*.tgz
	cd $(NPM_CLIENT) && node scripts/build.js && npm pack --ignore-scripts --loglevel=warn --pack-destination ../../dist

lint-typescript: $(NPM_CLIENT)/node_modules/.ready
	cd $(NPM_CLIENT) && npm run --silent lint

# After a change to the REST API.
typescript-types: .venv/.dev
	types=$$($(BIN)/python manage.py spectacular --format openapi-json | node $(NPM_CLIENT)/scripts/api-types.js) \
		&& printf '%s\n' "$$types" > $(NPM_CLIENT)/src/api.ts
