# shellcheck shell=bash
# Sourced by the other scripts: goes to the project's root, installs packages and builds.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

say() { echo "catenc: $*" >&2; }

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# Installs the missing packages of these groups of scripts/packages.txt, on the systems that it is
# for. In the environment of environment.yml, those that build and test are there already.
need_packages() {
  local group packages package missing=() as_root=()
  while read -r group packages; do
    [[ " $* " == *" $group "* ]] || continue
    [[ $group =~ ^(build|test)$ && -x ${CONDA_PREFIX:-/nowhere}/bin/llvm-config ]] && continue
    for package in $packages; do is_installed "$package" || missing+=("$package"); done
  done <scripts/packages.txt
  ((${#missing[@]} > 0)) || return 0

  if ! grep -qsE '^VERSION_CODENAME=(bookworm|trixie|noble)$' /etc/os-release; then
    say "packages are installed for you only on Debian 12 and 13 and Ubuntu 24.04."
    say "you need your system's equivalents of these: ${missing[*]}"
    say "or, with conda: conda env create -f environment.yml && conda activate catenc"
    return 0
  fi
  if ((EUID != 0)); then
    as_root=(sudo)
    command -v sudo >/dev/null || { say "as root, run: apt-get install ${missing[*]}"; return 1; }
  fi
  say "installing with apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 || say "some package lists could not be updated"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# need_environment FOLDER REQUIREMENTS [PIP OPTION...]: a virtual environment with just those Python
# packages.
need_environment() {
  cmp -s "$2" "$1/requirements.txt" && return 0
  say "installing into $1 with pip: $(grep -v '^#' "$2" | xargs)"
  python3 -m venv --clear "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check -r "$2" "${@:3}" >&2
  cp "$2" "$1/requirements.txt"
}

# configure FOLDER [CMAKE OPTION...]
configure() {
  local folder=$1
  shift
  CMAKE_GENERATOR=Ninja cmake -S . -B "$folder" --log-level=WARNING "$@" >&2
}

# build/ with the tests and the Python package.
configure_with_python() {
  need_environment build/python-env scripts/internal/python-requirements.txt
  configure build -DCATENC_BUILD_TESTS=ON \
    -DCATENC_PYTHON=ON -DPython_EXECUTABLE="$PWD/build/python-env/bin/python"
}

# build-address/ has AddressSanitizer, UndefinedBehaviorSanitizer, the standard library's assertions
# and libFuzzer's counters.
configure_address() {
  need_packages build test sanitize
  local flags=(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
    "-fsanitize=address,undefined,fuzzer-no-link" "-fno-sanitize-coverage=trace-cmp,indirect-calls")
  # That check reads a signature in front of every function that is called, which kernels lack.
  flags+=(-fno-sanitize=function)
  configure build-address -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="${flags[*]}" -DCATENC_INSTALL=OFF
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}" >&2
}

# need_conda_environment FOLDER PACKAGE...: an environment with those packages from conda-forge.
need_conda_environment() {
  [[ $(cat "$1/packages.txt" 2>/dev/null) == "${*:2}" ]] && return 0
  local conda
  conda=$(type -P micromamba mamba conda | head -1) || true
  [[ -n $conda ]] || { say "this needs micromamba, mamba or conda on the PATH"; return 1; }
  say "installing into $1 from conda-forge: ${*:2}"
  rm -rf "$1"
  "$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
  echo "${*:2}" >"$1/packages.txt"
}

# From here on, builds use a toolchain whose output runs on glibc 2.17 and later, with no other library.
# It is kept in the folder $portable, with the objects that it has compiled.
use_portable_toolchain() {
  local machine platform
  machine=$(uname -m)
  platform=linux-${machine/x86_/}
  portable=$(realpath -m "${XDG_CACHE_HOME:-$HOME/.cache}/catenc-portable")
  need_conda_environment "$portable/toolchain" "sysroot_$platform=2.17" "gxx_impl_$platform=14" \
    cmake ninja ccache patchelf llvmdev=19 zlib zstd-static fmt=12 cli11 xxhash libboost-headers
  unset CFLAGS CXXFLAGS CPPFLAGS CMAKE_ARGS
  export PATH=$portable/toolchain/bin:$PATH CMAKE_PREFIX_PATH=$portable/toolchain
  export CC=$machine-conda-linux-gnu-gcc CXX=$machine-conda-linux-gnu-g++
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DIR=$portable/objects
  # GCC's own rules for linking, since conda's add the toolchain's folder to the run-time path.
  "$CC" -dumpspecs >"$portable/specs"
  export LDFLAGS=-specs=$portable/specs
}
