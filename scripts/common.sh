# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the repository's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache=${XDG_CACHE_HOME:-$HOME/.cache}/allot

# Installs those of the given Debian packages that are missing.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "There is no apt here, so make sure that you have the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ]; then
    as_root=(sudo)
    command -v sudo >/dev/null || {
      echo "There is no sudo here. As root, run: apt-get update && apt-get install ${missing[*]}" >&2
      return 1
    }
  fi
  echo "Installing: ${missing[*]}" >&2
  # An unrelated source may be down. If a needed one is, the installation says so.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Either compiler will do, and Clang is quicker. CMake reads these only when it first makes a build folder.
prefer_clang() {
  if command -v clang++-19 >/dev/null; then
    export CC=${CC:-clang-19} CXX=${CXX:-clang++-19}
  fi
}

# configure PRESET [CMAKE_ARGUMENT...]
configure() {
  cmake --preset "$@" --log-level=NOTICE ${CI:+-DALLOT_WARNINGS_AS_ERRORS=ON} >&2
}

# Puts a virtual environment with the packages of a requirements file first on the PATH. It is made once for each
# version of the file.
use_python_packages() {
  local environment
  environment=$cache/python-$(sha256sum <"$1" | cut -c1-12)
  if [ ! -e "$environment/complete" ]; then
    need_packages python3-venv
    echo "Installing $1 into $environment" >&2
    python3 -m venv --clear "$environment"
    "$environment/bin/pip" install --quiet --disable-pip-version-check --requirement "$1" >&2
    touch "$environment/complete"
  fi
  PATH=$environment/bin:$PATH
}
