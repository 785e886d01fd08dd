# A front for the presets in CMakePresets.json. Each target first installs what it needs, if that is missing.
#
#   make                                   the program, as build/bin/cairn
#   make demo                              SLAM on a simulated drive
#   make test                              the tests
#   make sanitize                          the tests, under AddressSanitizer and UndefinedBehaviorSanitizer
#   make arm                               the program for 64-bit Arm, as build/aarch64/bin/cairn
#   make test-arm                          the map's and the networks' tests for Arm, under QEMU
#   make lint [FOLDERS='src/cairn/sim']    clang-format, clang-tidy, ruff and mypy
#   make bench [DATA=folder] [ARGS=...]    the benchmark table; without DATA, of simulated recordings
#   make wheel, make deb                   the Python wheel and the Debian package, in build/packages
#   make test-packages                     the tests of both, as installed
#   make test-training                     the tests of training/; installs PyTorch
#   make test-tools                        the tests of the benchmark, the lint script and `cairn live`

JOBS ?= $(shell nproc)
INSTALL := bash tools/install_packages.sh
VENV := build/venv
WHEEL_VENV := build/wheel-venv

.PHONY: all configure demo test sanitize lint bench wheel deb test-packages test-tools test-training clean
.PHONY: configure-arm arm test-arm
.NOTPARALLEL:

all: configure
	@cmake --build --preset release -j $(JOBS)

configure:
	@$(INSTALL) build
	@cmake --preset release --log-level=WARNING >/dev/null

demo: all
	@build/bin/cairn demo

test: PRESET := release
sanitize: PRESET := sanitize
test sanitize:
	@$(INSTALL) build test
	@cmake --preset $(PRESET) --log-level=WARNING >/dev/null
	@cmake --build --preset $(PRESET) -j $(JOBS) --target all tests
	@ctest --preset $(PRESET) -j $(JOBS)

configure-arm: build/aarch64/sysroot.unpacked
	@cmake --preset aarch64 --log-level=WARNING >/dev/null

arm: configure-arm
	@cmake --build --preset aarch64 -j $(JOBS)

test-arm: configure-arm
	@cmake --build --preset aarch64 -j $(JOBS) --target map_tests nn_tests
	@ctest --preset aarch64 -j $(JOBS)

build/aarch64/sysroot.unpacked: tools/packages.txt tools/make_arm_sysroot.sh
	@$(INSTALL) arm
	@bash tools/make_arm_sysroot.sh
	@touch $@

lint: $(VENV)/tools.installed $(VENV)/python.installed configure
	@$(INSTALL) lint
	@$(VENV)/bin/python -m tools.lint --jobs $(JOBS) $(FOLDERS)

bench: all $(VENV)/bench.installed $(VENV)/stand_in.installed
	@$(VENV)/bin/python -m bench $(or $(DATA),--simulated) $(ARGS)

wheel: $(VENV)/python.installed configure
	@cmake --build --preset release -j $(JOBS) --target _core
	@$(VENV)/bin/python -m tools.wheel

deb: all
	@$(INSTALL) deb
	@rm -f build/packages/*.deb
	@cpack --config build/CPackConfig.cmake

test-packages: wheel deb
	@python3 -m venv --clear --without-pip $(WHEEL_VENV)
	@$(VENV)/bin/pip --python $(WHEEL_VENV) install --quiet --disable-pip-version-check --no-compile build/packages/*.whl pillow
	@$(WHEEL_VENV)/bin/python -m unittest tests/packages/*_test.py

test-tools: all $(VENV)/bench.installed $(VENV)/stand_in.installed
	@$(INSTALL) lint
	@$(VENV)/bin/python -m unittest tests/bench/*_test.py tests/live/*_test.py tests/tools/*_test.py

test-training: $(VENV)/training.installed
	@$(VENV)/bin/python -m unittest tests/training/*_test.py

$(VENV)/%.installed: %/requirements.txt
	@$(INSTALL) venv
	@test -x $(VENV)/bin/pip || python3 -m venv $(VENV)
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

$(VENV)/stand_in.installed: bench/stand_in_requirements.txt | $(VENV)/bench.installed
	@$(VENV)/bin/pip install --quiet --disable-pip-version-check --upgrade --no-warn-conflicts \
	  --target $(VENV)/stand_in -r $<
	@touch $@

clean:
	rm -rf build
