#!/usr/bin/env bash
# Builds the Python package as a wheel that carries its libraries, in dist/ or in the folder that is given.
# PYTHON names the Python that it is for.

# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# add_notices FOLDER
# Copies the notices of the libraries that the unpacked wheel carries, or whose headers are compiled in.
add_notices() {
    local notices library package
    notices=$(echo "$1"/lutra-*.dist-info)/licenses/third-party
    mkdir -p "$notices"
    for library in "$1"/lutra.libs/*; do
        # auditwheel has put a hash into each name.
        dpkg-query --search "*/$(basename "$library" | sed -E 's/-[0-9a-f]{8}\././')" | sed -n '1s/:.*//p'
    done >"$scratch/packages"
    for package in $(sort -u "$scratch/packages") libcli11-dev nlohmann-json3-dev; do
        cp "/usr/share/doc/$package/copyright" "$notices/$package"
    done
    cp "$venv"/lib/python*/site-packages/pybind11-*.dist-info/licenses/LICENSE "$notices/pybind11"
}

install_missing "${build_packages[@]}" python3-venv python3-dev
install_python_tools
"${PYTHON:-$venv/bin/python}" -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$scratch/bare" .
PATH=$venv/bin:$PATH auditwheel repair --wheel-dir "$scratch/whole" "$scratch"/bare/*.whl 2>"$scratch/log" ||
    { cat "$scratch/log" >&2 && exit 1; }
"$venv/bin/wheel" unpack --dest "$scratch/unpacked" "$scratch"/whole/*.whl >/dev/null
add_notices "$(echo "$scratch"/unpacked/*)"
mkdir -p "${1:-dist}"
"$venv/bin/wheel" pack --dest-dir "${1:-dist}" "$scratch"/unpacked/*
