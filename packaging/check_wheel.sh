#!/usr/bin/env bash
# Installs the Python package into fresh environments outside the checkout, from a wheel and from the git URL of the
# last commit, and runs a job with each.

# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

refuse() {
    echo "check_wheel: $*" >&2
    exit 1
}

# install_and_run NAME REQUIREMENT
install_and_run() {
    local home=$scratch/$1
    python3 -m venv "$home/venv"
    "$home/venv/bin/pip" install --quiet --disable-pip-version-check --no-compile "$2"
    cp resources/examples/digits-dense/* "$home"
    env -i -C "$home" PATH="$home/venv/bin:/usr/bin:/bin" HOME="$home" python - <<'PYTHON'
import json, subprocess
from importlib import resources
import lutra, numpy

model = lutra.load("model.keras")
swept = model.sweep(numpy.load("x.npy"), numpy.load("y.npy"), vary={"bits": [4, 12]}, project="p.lutra")
listed = json.loads(subprocess.check_output(["lutra-cli", "results", "p.lutra", "--json"]))
assert [row["auc"] for row in listed] == list(swept["auc"]) and swept["auc"][1] > 0.99, listed
assert "top" in model.export("hls", "x.npy")
assert all(resources.files(lutra).joinpath(name).is_file() for name in ("py.typed", "_core.pyi"))
PYTHON
}

packaging/wheel.sh "$scratch/dist"
install_and_run wheel "$(echo "$scratch"/dist/*.whl)"
package=$(echo "$scratch"/wheel/venv/lib/python*/site-packages/lutra)
outside=$(ldd "$package"/_core*.so "$package/bin/lutra-cli" | grep -F '=>' | grep -vF /lutra.libs/ |
    grep -vE '^\s*lib(c|m|z|gcc_s|stdc\+\+|resolv)\.so' || true)
[[ -z $outside ]] || refuse "the wheel needs libraries that it does not carry: $outside"
[[ $(ls "$package.libs") != *Qt* ]] || refuse "the wheel carries Qt"

install_and_run git "git+file://$PWD@$(git rev-parse HEAD)"
echo "check_wheel: passed"
