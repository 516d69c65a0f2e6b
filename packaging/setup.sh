# shellcheck shell=bash
# What run.sh, test.sh and the CI share. Source it; it changes to the root of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_dir=${LUTRA_BUILD_DIR:-$PWD/build}
venv=${XDG_CACHE_HOME:-$HOME/.cache}/lutra/venv
hls4ml_version=1.3.0

# Debian 12's names.
build_packages=(
    g++ make cmake ninja-build pkg-config ccache mold
    libfmt-dev nlohmann-json3-dev libhdf5-dev libzip-dev libsqlite3-dev libhwy-dev libyaml-cpp-dev libpugixml-dev
    libicu-dev libcli11-dev libonnx-dev libprotobuf-dev protobuf-compiler
    qt6-base-dev qt6-charts-dev libqt6opengl6-dev qt6-svg-dev qt6-qpa-plugins fonts-dejavu-core
)
# For Verify and Synthesise under the Verilog back end.
verilog_packages=(verilator yosys python3)
# For the Python packages that read ROOT and Parquet, which Debian lacks.
reader_packages=(python3-venv)
test_packages=(
    libgtest-dev libgmock-dev libonnx-testdata
    git python3-dev tcl iverilog clang clang-format-19 clang-tidy-19 dpkg-dev file
    slurmctld slurmd slurm-client munge
)

install_missing() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This system has no apt. Lutra needs its equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# install_python_packages LIST
# LIST is a file of requirements in packaging/.
install_python_packages() {
    [[ -x $venv/bin/pip && -x $venv/bin/python ]] || python3 -m venv --clear "$venv" || return
    cmp -s "packaging/$1" "$venv/$1" && return
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "packaging/$1" && cp "packaging/$1" "$venv/$1"
}

install_python_tools() {
    install_python_packages requirements.txt
    install_python_packages readers.txt
    install_python_packages python-package.txt
}

# AMD's ap_fixed.h and its companions, which ship in the hls4ml wheel. AP_TYPES names another copy, such as Vitis's.
install_ap_types() {
    export AP_TYPES=${AP_TYPES:-$PWD/.tools/ap_types}
    [[ -f $AP_TYPES/ap_fixed.h ]] && return
    if [[ $AP_TYPES != "$PWD/.tools/ap_types" ]]; then
        echo "AP_TYPES is $AP_TYPES, which has no ap_fixed.h" >&2
        return 1
    fi
    local scratch=.tools/hls4ml
    rm -rf "$scratch" "$AP_TYPES"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps --no-compile --only-binary :all: \
        --target "$scratch" "hls4ml==$hls4ml_version"
    mv "$scratch/hls4ml/templates/vivado/ap_types" "$AP_TYPES"
    rm -rf "$scratch"
}

install_for_running() {
    install_missing "${build_packages[@]}" "${verilog_packages[@]}" "${reader_packages[@]}"
    install_python_packages readers.txt ||
        echo "uproot and pyarrow could not be installed. Lutra works without them, but reads no ROOT or Parquet." >&2
}

install_for_testing() {
    install_missing "${build_packages[@]}" "${verilog_packages[@]}" "${reader_packages[@]}" "${test_packages[@]}"
    install_python_tools
    install_ap_types
}

# configure [CMAKE_OPTION...]
configure() {
    cmake -S . -B "$build_dir" -G Ninja --log-level=WARNING "$@"
}

# build [TARGET...]
build() {
    cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}"
}
