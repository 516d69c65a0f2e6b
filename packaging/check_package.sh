#!/usr/bin/env bash
# Builds the .deb and the tarball, unpacks them outside the checkout, and runs the main job from the .deb's files.
# With --clone it also builds lutra-cli from a clone of the last commit, with Qt hidden, and runs the job with that.
# It installs no package of Lutra on this system.

# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

if (($# > 1)) || [[ ${1:---clone} != --clone ]]; then
    echo "Usage: $0 [--clone]" >&2
    exit 2
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

refuse() {
    echo "check_package: $*" >&2
    exit 1
}

# require_files PREFIX FILE...
require_files() {
    local file
    for file in "${@:2}"; do
        [[ -s $1/$file ]] || refuse "$1 lacks $file"
    done
}

# as_newcomer COMMAND...
# Runs a command in the current folder, with an empty home and no trace of the checkout in its environment.
as_newcomer() {
    env -i PATH="$PATH" HOME="$PWD/home" QT_QPA_PLATFORM=offscreen "$@"
}

# check_contents PREFIX
check_contents() {
    require_files "$1" bin/lutra{,-cli} share/man/man1/lutra{,-cli}.1.gz \
        share/applications/lutra.desktop share/mime/packages/lutra.xml share/metainfo/lutra.metainfo.xml \
        share/icons/hicolor/scalable/apps/lutra.svg share/doc/lutra/{copyright,LICENSE,GPL-3.txt,docs/installing.md}
    [[ $(find "$1/bin" -type f | wc -l) == 2 ]] || refuse "$1/bin holds more than the two programs"
    [[ $(readelf -d "$1"/bin/*) != *"$PWD"* ]] || refuse "a program looks for libraries in the checkout"
}

# check_dependencies DEB PREFIX
# Every library that a program names must belong to a package that the .deb depends on.
check_dependencies() {
    local depends library owner
    depends=" $(dpkg-deb --field "$1" Depends | tr , ' ') "
    for library in $(readelf -d "$2"/bin/* | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u); do
        owner=$(dpkg-query --search "*/$(gcc -dumpmachine)/$library" | sed -n '1s/:.*//p')
        [[ $depends == *" $owner "* ]] || refuse "the .deb does not depend on $owner, which has $library"
    done
}

# run_main_job PREFIX
# Sweeps the dense example, takes the cheapest good design, exports it, and simulates that. It leaves digits.lutra.
run_main_job() {
    local cli=(as_newcomer "$1/bin/lutra-cli") example=$1/share/lutra/examples/digits-dense design
    "${cli[@]}" --version
    "${cli[@]}" sweep "$example/model.keras" --input "$example/x.npy" --labels "$example/y.npy" \
        --vary bits=4,8,12 --vary reuse=1,4 --project digits.lutra
    design=$("${cli[@]}" results digits.lutra --where 'auc>0.99' --sort area --json |
        python3 -c 'import json, sys; print(*[row["design"] for row in json.load(sys.stdin)][:1])')
    [[ -n $design ]] || refuse "no design of the sweep has an AUC above 0.99"
    "${cli[@]}" results digits.lutra --design "$design" --output design.json
    "${cli[@]}" export digits.lutra --config design.json --output hls
    make -s -C hls csim AP_TYPES="$AP_TYPES"
}

# check_window PREFIX
# The window must open the example, which makes a draft project, and still be running then.
check_window() {
    as_newcomer "$1/bin/lutra" --version
    env -i HOME="$PWD/home" QT_QPA_PLATFORM=offscreen "$1/bin/lutra" --example digits-dense &
    local window=$! opened=no
    for _ in $(seq 300); do
        compgen -G 'home/.local/state/lutra/drafts/*.lutra' >/dev/null && opened=yes && break
        sleep 0.2
    done
    sleep 2
    kill "$window" || refuse "the window ended by itself"
    wait "$window" || true
    [[ $opened == yes ]] || refuse "the window did not open the example"
}

install_for_testing
configure -DLUTRA_WINDOW=ON
build lutra lutra-cli
cpack --config "$build_dir/CPackConfig.cmake" -G 'DEB;TGZ' -B "$scratch/packages"

deb=$(echo "$scratch"/packages/lutra_*.deb)
dpkg-deb --field "$deb"
dpkg-deb --extract "$deb" "$scratch/deb"
mkdir "$scratch/tarball" "$scratch/job"
tar -xzf "$scratch"/packages/lutra-*.tar.gz -C "$scratch/tarball" --strip-components=1
check_contents "$scratch/deb/usr"
check_contents "$scratch/tarball"
check_dependencies "$deb" "$scratch/deb/usr"
(
    cd "$scratch/job"
    as_newcomer "$scratch/tarball/bin/lutra-cli" --version
    run_main_job "$scratch/deb/usr"
    check_window "$scratch/deb/usr"
)

if (($# > 0)); then
    git clone --quiet "file://$PWD" "$scratch/clone"
    cd "$scratch/clone"
    build_dir=$PWD/build
    configure -DLUTRA_WINDOW=OFF -DLUTRA_TESTS=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON --no-warn-unused-cli
    build lutra-cli
    cmake --install "$build_dir" --prefix "$scratch/cluster" >/dev/null
    [[ $(ldd "$scratch/cluster/bin/lutra-cli") != *Qt* ]] || refuse "lutra-cli needs Qt"
    cd "$(mktemp -d -p "$scratch")"
    rm -rf "$scratch/clone"
    run_main_job "$scratch/cluster"
fi
echo "check_package: passed"
