# tools/make.py does the work, and needs no make: `python tools/make.py --help` lists the tasks.
PYTHON ?= python3
VENV ?= .venv
PROFILE ?= quick
TASK = $(PYTHON) tools/make.py --venv "$(VENV)"

.PHONY: reproduce test lab survey lint envs fhe-ml notebooks docs stamp
.NOTPARALLEL:

reproduce:
	$(TASK) $@ --profile $(PROFILE)

test lab survey lint envs fhe-ml notebooks docs:
	$(TASK) $@

stamp:  ## make stamp URL=<this repository's address on GitHub>
	$(PYTHON) tools/stamp.py "$$URL"
