# shellcheck shell=bash

# What tfprov is built with, for any processor.
# shellcheck disable=SC2034
library_packages=(
  libarchive-dev libbz2-dev libcli11-dev libcurl4-openssl-dev libfmt-dev libisal-dev
  libssl-dev libtomlplusplus-dev libxxhash-dev libyaml-cpp-dev libzstd-dev nlohmann-json3-dev
)

# shellcheck disable=SC2034
{
  lint_packages=(clang-format-22 clang-tidy-22 python3-venv shellcheck)
  windows_packages=(ninja-build python3-pip wine wine64)
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

update_package_lists() {
  as_root apt-get update -qq >&2
}

# Installs those of the named packages that are not there yet.
install_missing() {
  local package missing=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Make sure of your system's equivalents of: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# Puts conda-forge's packages, which are the further arguments, into a folder. Debian 12 has no
# compiler that is new enough.
install_compiler() {
  micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}" >&2
}

# Prints the option that has clang use the C++ library of this GCC.
gcc_for_clang() {
  echo "--gcc-install-dir=$(dirname "$("$1" -print-libgcc-file-name)")"
}

# Unpacks a package into build/NAME. Installing it would start a server on this machine.
unpack_server() {
  [[ ! -d build/$1/usr ]] || return 0
  update_package_lists
  mkdir -p "build/$1"
  (cd "build/$1" && apt-get download -qq "$1" && dpkg-deb -x ./*.deb .)
}
