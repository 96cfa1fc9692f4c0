# A short front for CMake. Extra settings go in CMAKE_FLAGS, such as CMAKE_FLAGS=-DKILN_WERROR=ON.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PREFIX ?= /usr/local
CONFIGURE = cmake --preset release --log-level=WARNING $(CMAKE_FLAGS)
BUILD = cmake --build --preset release --parallel $(JOBS)

.PHONY: all setup install deb demo test bench fuzz docs format lint clean
.NOTPARALLEL:

all:
	$(CONFIGURE)
	$(BUILD)

setup:
	scripts/setup.sh

install:
	$(CONFIGURE)
	$(BUILD) --target kiln_installable
	cmake --install build --prefix "$(PREFIX)"

deb:
	scripts/setup.sh deb
	$(CONFIGURE)
	$(BUILD) --target kiln_installable
	cpack --config build/CPackConfig.cmake -B build

demo: setup
	$(CONFIGURE)
	$(BUILD) --target kiln kiln-sample kiln-skirmish
	mkdir -p out
	build/kiln-sample out/sample.glb
	build/kiln bake out/sample.glb -o out/sample.baked.glb --lod 0.5,0.2 --ktx2
	build/kiln build examples/recipes/lamp.lua -o out/lamp.glb --animations --ktx2
	build/kiln build examples/recipes/windmill.lua -o out/windmill.glb --animations --ktx2
	build/kiln build examples/recipes/house.lua -o out/house.glb --lightmap-uv --ktx2
	build/kiln build examples/recipes/tree.lua -o out/tree.glb --ktx2 \
		--foliage --vertex-ao --canopy 0.6 --lod 0.3 --lod-error 0.1 --impostor
	build/kiln-skirmish out/lamp.glb out/save.json

test:
	scripts/setup.sh test
	$(CONFIGURE)
	$(BUILD)
	ctest --preset release --parallel $(JOBS)

# ONLY=bake,scale picks suites.
bench:
	scripts/setup.sh bench
	$(CONFIGURE)
	$(BUILD)
	node bench/run.mjs $(ONLY)

# ONLY=gltf,ktx2 picks targets, and TIME gives each its seconds.
TIME ?= 600
fuzz:
	scripts/setup.sh fuzz
	$(CONFIGURE)
	$(BUILD) --target kiln
	cmake --preset fuzz --log-level=WARNING
	cmake --build --preset fuzz --parallel $(JOBS)
	fuzz/run.sh $(TIME) $(ONLY)

# Writes the schema, and the manual's tables of options and presets, from the option table.
docs:
	$(CONFIGURE)
	$(BUILD) --target kiln-manual
	build/kiln-manual schema >schema/kiln.schema.json
	for page in docs/*.md; do build/kiln-manual page <$$page >build/page.md && cp build/page.md $$page || exit 1; done

format:
	scripts/lint.sh --fix-format

lint:
	scripts/setup.sh lint
	$(CONFIGURE)
	JOBS=$(JOBS) scripts/lint.sh

clean:
	rm -rf build build-*/ out
