# A thin front for CMake and Ninja. Each target first installs the packages that it lacks.
BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=

.PHONY: all hello test lint bench gpu-kit install package clean configure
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

clean:
	rm -rf "$(BUILD)"
