# Each target sets up what it needs, inside this folder: Python packages in .venv, and mail
# servers in .tools. None needs root.

PYTHON ?= $(or $(shell command -v python3.15),python3)
IS_RECENT = $(shell $(PYTHON) -c 'import sys; sys.version_info < (3, 15) or print("yes")' 2>/dev/null)
HOW_TO_GET = Python 3.15 is needed. Get uv from https://docs.astral.sh/uv and run `uv python install 3.15`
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

# The tests start hundreds of processes, and each would compile the source if it may not cache it.
test: .venv/has-test $(DOVECOT) $(SYSTEMD)
	@$(BIN)/python -m compileall -q mailsorter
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

.venv/has-%: pyproject.toml .venv/made
	@echo "Installing mailsorter[$*] into .venv"
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@

.venv/made: .python-version
	$(if $(IS_RECENT),,$(error $(HOW_TO_GET)))
	@$(PYTHON) -m venv --clear .venv
	@touch $@

.tools/dovecot:
	@$(UNPACK) $@ dovecot-core dovecot-imapd

# Only for checking the unit files.
.tools/systemd:
	@$(UNPACK) $@ systemd

.tools/cyrus:
	@$(UNPACK) $@ cyrus-common cyrus-imapd libsasl2-modules
