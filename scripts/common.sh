# Shared by the scripts beside it, which run from the top of the repository.
set -euo pipefail
cd -P "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(g++ cmake ninja-build pkg-config libfftw3-dev libhdf5-dev libfmt-dev libtomlplusplus-dev
    libcli11-dev libeigen3-dev nlohmann-json3-dev libsndfile1-dev python3-dev python3-venv ccache)
test_packages=(libgtest-dev libgmock-dev git lammps openmpi-bin)
clang_packages=(clang-22 libclang-rt-22-dev libomp-22-dev)

# Installs those of the given Debian or Ubuntu packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt, so it needs its own equivalents of: $*" >&2
        return
    fi
    local missing=() package
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Ask an administrator to run: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing ${missing[*]}"
    "${apt[@]}" update
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# Puts an environment inside build/ on the path, with these requirements and the package that is built there.
use_python() {
    local venv=build/venv
    "$venv/bin/python3" -m pip --version &>/dev/null || python3 -m venv --clear "$venv"
    if [[ $(cat requirements*.txt) != $(cat "$venv/$1" 2>/dev/null) ]]; then
        "$venv/bin/python3" -m pip install --quiet --disable-pip-version-check -r "$1"
        cat requirements*.txt >"$venv/$1"
    fi
    PATH=$PWD/$venv/bin:$PATH
    echo "$PWD/build/python" >"$(python3 -c 'import site; print(site.getsitepackages()[0])')/undula.pth"
    ln -sf ../../bin/undula "$venv/bin/undula"
}

# Configures a preset and builds the given targets, or all. Each compiler gets 1.5 GB of memory.
build() {
    local preset=$1
    shift
    local by_memory=$(($(awk '/MemAvailable/ { print $2 }' /proc/meminfo) / 1500000 + 1))
    cmake --preset "$preset"
    cmake --build --preset "$preset" --parallel $((by_memory < $(nproc) ? by_memory : $(nproc))) ${1:+--target "$@"}
}
