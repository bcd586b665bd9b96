# The front door. The build itself is in CMakeLists.txt and CMakePresets.json.
.PHONY: all run test test-all server library install install-server install-library deb deb-server fuzz lint format clean
.NOTPARALLEL:

PREFIX ?= /usr/local

# $(call build-part,FOLDER,OPTIONS): as the release preset builds, with assertions, but without the tests.
define build-part
	@test -f $(1)/build.ninja || cmake -B $(1) -G Ninja -DCMAKE_C_FLAGS_RELEASE='-O3 -g' -DTERRANE_TESTS=OFF $(2)
	@cmake --build $(1)
endef

# $(call install-from,FOLDER,TARGET): builds first, but not under sudo, which would leave objects that belong to root.
define install-from
	@test -n "$$SUDO_USER" || $(MAKE) --no-print-directory $(2)
	@test -f $(1)/lib/libterrane.so || { echo "Nothing is built yet; first run, without sudo: make $(2)" >&2; exit 1; }
	@cmake --install $(1) --prefix $(patsubst ~/%,$(HOME)/%,$(PREFIX))
endef

# $(call build-packages,OPTIONS): with Debian's folders and its hardening flags.
define build-packages
	@cmake -B build/deb -G Ninja --no-warn-unused-cli -DTERRANE_TESTS=OFF $(1) \
	    -DCMAKE_INSTALL_PREFIX=/usr -DCMAKE_SKIP_INSTALL_RPATH=ON \
	    -DCMAKE_C_FLAGS="$(call debian-flags,CFLAGS) $(call debian-flags,CPPFLAGS)" -DCMAKE_C_FLAGS_RELEASE=-O3 \
	    -DCMAKE_CXX_FLAGS="$(call debian-flags,CXXFLAGS) $(call debian-flags,CPPFLAGS)" \
	    -DCMAKE_EXE_LINKER_FLAGS="$(call debian-flags,LDFLAGS)" -DCMAKE_SHARED_LINKER_FLAGS="$(call debian-flags,LDFLAGS)"
	@cmake --build build/deb
	@rm -rf build/packages
	@umask 022 && cpack --config build/deb/CPackConfig.cmake -B $(CURDIR)/build/packages
	@rm -rf build/packages/_CPack_Packages
endef
debian-flags = $$(DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildflags --get $(1))

all:
	@test -f build/build.ninja || test -f build/Makefile || cmake --preset release
	@cmake --build --preset release

run:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory all
	@scripts/run-demo

test:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory all
	@tests/summarise build/tests/report.xml ctest --preset release

# With the long runs, which no change has to wait for.
test-all: test
	TERRANE_MODEL_COUNT=100000 build/tests/model_sequences
	TERRANE_CUT_COUNT=10000 build/tests/unit_world_power_cut
	build/bin/terrane-bench crash --rounds 200

server:
	@scripts/install-packages server
	$(call build-part,build/server-only,-DTERRANE_CLIENT=OFF)

library:
	@scripts/install-packages library
	$(call build-part,build/library-only,-DTERRANE_CLIENT=OFF -DTERRANE_SERVER=OFF)

install:
	$(call install-from,build,all)

install-server:
	$(call install-from,build/server-only,server)

install-library:
	$(call install-from,build/library-only,library)

deb:
	@scripts/install-packages build deb
	$(call build-packages,-DTERRANE_CLIENT=ON)

deb-server:
	@scripts/install-packages server deb
	$(call build-packages,-DTERRANE_CLIENT=OFF)

fuzz:
	@scripts/install-packages build fuzz
	@tests/fuzz/run $(or $(SECONDS),300) $(TARGETS)

lint:
	@scripts/install-packages build lint
	@cmake --preset release >/dev/null
	@$(MAKE) --no-print-directory all
	@scripts/lint

format:
	@git ls-files -z -co --exclude-standard '*.c' '*.h' '*.cpp' | xargs -0 clang-format -i

clean:
	rm -rf build
