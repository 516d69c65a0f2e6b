#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to ctest, such as: -R keras

# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

install_for_testing
configure -DLUTRA_WINDOW=ON -DLUTRA_TESTS=ON -DLUTRA_PYTHON_PACKAGE=ON -DPython_EXECUTABLE="$venv/bin/python"
build all
PATH=$venv/bin:$PATH ctest --test-dir "$build_dir" --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"
