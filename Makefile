# Each target sets up what it needs, inside this folder: Python packages in .venv, and mail
# servers in .tools. None needs root.

PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 8
UNPACK := sh tests/servers/unpack.sh
DOVECOT := $(if $(wildcard /usr/lib/dovecot/imap /usr/libexec/dovecot/imap),,.tools/dovecot)
SYSTEMD := $(if $(shell command -v systemd-analyze),,.tools/systemd)
WITH_UNPACKED_SYSTEMD = usr="$$PWD/$(SYSTEMD)/usr"; lib=$$(echo "$$usr"/lib/*-linux-*); \
	PATH="$$PATH:$$usr/bin" LD_LIBRARY_PATH="$$lib:$$lib/systemd" \
	SYSTEMD_UNIT_PATH="$$usr/lib/systemd/user:$$usr/lib/systemd/system"

.PHONY: demo test test-cyrus lint clean

demo: .venv/has-demo
	@$(BIN)/mailsorter demo $(ARGS)

test: .venv/has-test $(DOVECOT) $(SYSTEMD)
	$(if $(SYSTEMD),$(WITH_UNPACKED_SYSTEMD) )$(PYTEST) $(ARGS)

test-cyrus: .venv/has-test .tools/cyrus
	$(PYTEST) --server cyrus tests/behaviour tests/providers $(ARGS)
	$(PYTEST) --server cyrus-classic tests/behaviour/test_drags.py tests/behaviour/test_filing.py $(ARGS)

lint: .venv/has-demo .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict mailsorter
	$(BIN)/lint-imports --no-cache

clean:
	rm -rf .venv .tools

.venv/has-%: pyproject.toml | $(BIN)/pip
	@echo "Installing mailsorter[$*] into .venv"
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@

# Debian's Python comes without ensurepip, so there pip is taken from Debian's own wheel.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	@$(PYTHON) -m venv .venv >/dev/null || { \
	    $(PYTHON) -m venv --without-pip .venv && $(UNPACK) .venv/seed python3-pip-whl && \
	    wheel=$$(echo .venv/seed/usr/share/python-wheels/pip-*.whl) && \
	    $(BIN)/python $$wheel/pip install --quiet --no-index $$wheel; }

.tools/dovecot:
	@$(UNPACK) $@ dovecot-core dovecot-imapd

# Only for checking the unit files.
.tools/systemd:
	@$(UNPACK) $@ systemd

.tools/cyrus:
	@$(UNPACK) $@ cyrus-common cyrus-imapd libsasl2-modules
