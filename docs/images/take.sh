#!/usr/bin/env bash
# Takes the manual's screenshots anew, by running the tests that follow the tutorial and the anomaly trigger.

# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/../../packaging/setup.sh"

install_for_testing
configure -DLUTRA_WINDOW=ON -DLUTRA_TESTS=ON
build window_test
LUTRA_SCREENSHOTS=docs/images "$build_dir/tests/window_test" --gtest_filter='Tutorial.*:AnomalyTrigger.*'
