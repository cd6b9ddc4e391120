# shellcheck shell=bash
# What the scripts beside this one share. Tools that Debian lacks go into .tools, or CUWELD_TOOLS.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
tools=${CUWELD_TOOLS:-$PWD/.tools}

say() { printf '\n== %s\n' "$*"; }

# Installs those of the Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Going on as if their $* were installed." >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *' installed' ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

install_build_packages() {
  install_packages g++ cmake ninja-build make libcli11-dev libdtl-dev libfmt-dev libhiredis-dev \
    liblz4-dev libutfcpp-dev libxxhash-dev libzstd-dev nlohmann-json3-dev
}

conda_program() { command -v micromamba || command -v mamba || command -v conda; }

# conda_environment NAME PACKAGE...
conda_environment() {
  local folder=$tools/$1 log
  shift
  [[ -e $folder/.complete ]] && return
  say "Installing $* from conda-forge"
  rm -rf "$folder"
  # With --quiet, micromamba would not say why it fails.
  log=$("$(conda_program)" create --yes --prefix "$folder" --override-channels -c conda-forge "$@" 2>&1) ||
    { echo "$log" >&2 && return 1; }
  touch "$folder/.complete"
}

# python_environment NAME REQUIREMENT...: adds them to what it holds.
python_environment() {
  local folder=$tools/$1
  shift
  grep -qsxF "$*" "$folder/.complete" && return
  install_packages python3 python3-venv
  say "Installing $* with pip"
  python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
  echo "$*" >>"$folder/.complete"
}

# wheel_folder NAME REQUIREMENT...: for tests of pip that use no index. Needs the environment `packaging`.
wheel_folder() {
  local folder=$tools/$1
  shift
  [[ -e $folder/.complete ]] && return
  "$tools/packaging/bin/pip" download --quiet --disable-pip-version-check --dest "$folder" "$@"
  touch "$folder/.complete"
}

# conda_toolkit VERSION [PACKAGE...]
conda_toolkit() {
  conda_environment "cuda-$1" "cuda-version=$1" cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static "${@:2}"
}

# wheel_toolkit VERSION [EXTRAS]: sets `wheel_root`. NVIDIA's wheels lack some links, without which
# stock CMake cannot use them and there is no LTO.
wheel_toolkit() {
  python_environment "pip-$1" "cuda-toolkit[nvcc,cudart,cccl${2:+,$2}]==$1.*"
  wheel_root=$(echo "$tools/pip-$1"/lib/python*/site-packages/nvidia/cu13)
  ln -sfn lib "$wheel_root/lib64"
  ln -sfn ../lib "$wheel_root/nvvm/lib64"
  local library
  for library in "$wheel_root"/lib/*.so.*; do ln -sfr "$library" "${library%.so.*}.so"; done
}

# toolkit_from_wheels VERSION: stands where conda_toolkit would put one.
toolkit_from_wheels() {
  [[ -e $tools/cuda-$1/.complete ]] && return
  wheel_toolkit "$1"
  python_environment "pip-$1" nvidia-cuda-{cuobjdump,nvdisasm} # The newest, as 13.0 has none.
  ln -sfnr "$wheel_root" "$tools/cuda-$1"
}

# cmake_from_wheel VERSION: stands where conda_environment would put one.
cmake_from_wheel() {
  [[ -e $tools/cmake-$1/.complete ]] && return
  python_environment "pip-cmake-$1" "cmake==$1.*"
  ln -sfnr "$tools/pip-cmake-$1"/lib/python*/site-packages/cmake/data "$tools/cmake-$1"
}

# Stands where Valkey would. The package redis-server would start a service, and its program is only
# a link to this one.
redis_for_valkey() {
  install_packages redis-tools
  [[ ! -e $tools/valkey/.complete ]] && command -v redis-check-rdb >/dev/null || return 0
  mkdir -p "$tools/valkey/bin"
  ln -sf "$(command -v redis-check-rdb)" "$tools/valkey/bin/valkey-server"
  ln -sf "$(command -v redis-cli)" "$tools/valkey/bin/valkey-cli"
}

# provide_toolkit LIBRARY,...: installs a toolkit if cuweld would find none. It then sets
# `installed_nvcc`, and puts it on PATH.
provide_toolkit() {
  installed_nvcc=
  cmake -P scripts/find_nvcc.cmake 2>/dev/null && return
  if [[ -z $1 ]] && conda_program >/dev/null; then
    conda_toolkit 13.0 cuda-cuobjdump
    installed_nvcc=$tools/cuda-13.0/bin/nvcc
  else
    wheel_toolkit 13.0 "$1"
    installed_nvcc=$wheel_root/bin/nvcc
  fi
  PATH=$PATH:$(dirname "$installed_nvcc")
}

# configure [CMAKE_ARGUMENT...]
configure() {
  [[ -e build/CMakeCache.txt ]] || set -- -G Ninja "$@"
  cmake -S . -B build --log-level=WARNING "$@"
}
