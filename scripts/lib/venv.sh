# shellcheck shell=bash
# Source it after tools.sh.

# python_for NAME: prints the path of a Python that has the packages in scripts/benchmark/NAME-requirements.txt.
python_for() {
  local home=$CACHE/$1
  [ -x "$home/bin/pip" ] || python3 -m venv "$home"
  "$home/bin/pip" install --quiet --disable-pip-version-check --requirement "scripts/benchmark/$1-requirements.txt" >&2 &&
    echo "$home/bin/python"
}
