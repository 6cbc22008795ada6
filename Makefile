# A thin front for CMake and Ninja. Each target first installs the packages that it lacks.
BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=

.PHONY: all hello test test-aarch64 lint bench gpu-kit install package clean configure
.NOTPARALLEL:

all: configure
	@cmake --build "$(BUILD)"

configure:
	@scripts/setup.sh build
	@test -f "$(BUILD)/build.ninja" -a -z "$(CMAKE_FLAGS)" || cmake -S . -B "$(BUILD)" -G Ninja $(CMAKE_FLAGS)

hello: all
	"$(BUILD)/bin/ferry" run --threads 4 --blocks 2 examples/hello.c

test:
	@scripts/setup.sh build test
	@$(MAKE) --no-print-directory configure
	@cmake --build "$(BUILD)" --target all tests
	scripts/test.sh "$(BUILD)" $(CTEST_FLAGS)

# ALL=1 runs the whole conformance suite, and not only a few programs.
test-aarch64:
	@scripts/setup.sh build qemu
	scripts/aarch64.sh "$(BUILD)-aarch64" bash tests/ship/slow/aarch64.sh $(if $(ALL),all)

lint: all
	@scripts/setup.sh test lint
	scripts/lint.sh "$(BUILD)"

bench: all
	@scripts/setup.sh test bench
	cmake --build "$(BUILD)" --target bench

gpu-kit: all
	cmake --build "$(BUILD)" --target gpu-kit

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package: all
	@scripts/setup.sh package
	packaging/package.sh "$(BUILD)"
	@if command -v rattler-build >/dev/null; then packaging/conda/package.sh "$(BUILD)"; \
	else echo "ferry: there is no rattler-build, so no conda package was made"; fi

clean:
	rm -rf "$(BUILD)"
