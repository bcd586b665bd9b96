# The front door. The build itself is in CMakeLists.txt and CMakePresets.json.
.PHONY: all run test lint format clean
.NOTPARALLEL:

all:
	@test -f build/build.ninja || cmake --preset release
	@cmake --build --preset release

run:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory all
	@scripts/run-demo

test:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory all
	@ctest --preset release

lint:
	@scripts/install-packages build lint
	@cmake --preset release >/dev/null
	@$(MAKE) --no-print-directory all
	@scripts/lint

format:
	@git ls-files -z -co --exclude-standard '*.c' '*.h' '*.cpp' | xargs -0 clang-format -i

clean:
	rm -rf build
