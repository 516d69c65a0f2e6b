#!/usr/bin/env bash
# Installs what is missing, builds Lutra and opens the window on an example.
# With no display, it runs the example on the command line.

# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

example=digits-dense

install_for_running
if [[ -f $build_dir/build.ninja ]]; then
    configure -DLUTRA_WINDOW=ON
else
    configure -DLUTRA_TESTS=OFF
fi
build lutra lutra-cli

if [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    exec "$build_dir/app/lutra" --example "$example"
fi

echo "There is no display, so the example runs on the command line. On a desktop, run: $build_dir/app/lutra"
folder=resources/examples/$example
set -x
"$build_dir/app/lutra-cli" evaluate "$folder/model.keras" --input "$folder/x.npy" --labels "$folder/y.npy"
"$build_dir/app/lutra-cli" estimate "$folder/model.keras"
