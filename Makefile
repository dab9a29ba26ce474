PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PROFILE ?= quick

.PHONY: reproduce test lab lint envs fhe-ml notebooks docs stamp

reproduce: $(VENV)/has-lightphe  ## measure this machine and write results/index.html
	$(BIN)/phe-carbon run --profile $(PROFILE) --out results

test: $(VENV)/has-lightphe $(VENV)/has-meters $(VENV)/has-lab $(VENV)/has-test
	$(BIN)/python -m pytest -n 2 --dist worksteal

lab: $(VENV)/has-lightphe $(VENV)/has-lab
	$(BIN)/phe-carbon lab results/notebooks

lint: $(VENV)/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

envs: $(VENV)/has-post-quantum $(VENV)/has-lattice $(VENV)/has-ml  ## what the companions and peers need
	$(BIN)/phe-carbon env servers openfhe lightphe python-paillier heu ipcl pypaillier codecarbon electionguard

fhe-ml: $(VENV)/has-ml  ## Concrete ML: a 3 GB environment
	$(BIN)/phe-carbon env concrete
	$(BIN)/phe-carbon bench --study fhe-ml --profile full --budget 3 --timeout 100 --out results/runs/fhe-ml.csv

notebooks: $(VENV)/has-figures $(VENV)/has-dev  ## execute them in place, with static images
	$(BIN)/python tools/refresh_notebooks.py

docs: $(VENV)/has-dev  ## write docs/api.md from the docstrings
	$(BIN)/python tools/api_reference.py

stamp:  ## make stamp URL=<this repository's address on GitHub>
	$(PYTHON) tools/stamp.py "$$URL"

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[$*]"
	touch $@
