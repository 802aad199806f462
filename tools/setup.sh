# shellcheck shell=bash
# Sourced by the scripts of tools/ and by .ci/run. Moves to the checkout's root. Progress goes to standard error.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

build_packages=(g++ cmake make ninja-build pkg-config libboost-context-dev libboost-program-options-dev
  libspdlog-dev libfmt-dev nlohmann-json3-dev libhwy-dev libdw-dev)
llvm_versions=(19 22 21 20 18 17 16) # the tested one first, as in cmake/Pass.cmake

# as_root COMMAND...
as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# apt_get ARGUMENT...
apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >&2
}

can_be_root() {
  ((EUID == 0)) || command -v sudo >/dev/null
}

# is_installed PACKAGE
is_installed() {
  [[ $(dpkg-query --status "$1" 2>/dev/null) == *' ok installed'* ]]
}

# is_offered PACKAGE: by the lists that apt has now.
is_offered() {
  [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) == *'Candidate: '[0-9]* ]]
}

# install_missing PACKAGE...: takes Debian's names. Without apt it can only say what is needed.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. It needs its equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ! can_be_root; then
    echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
    echo "docs/guide/install.md also has a route without root." >&2
    return 1
  fi
  echo "Installing ${missing[*]}" >&2
  apt_get update
  apt_get install --yes --no-install-recommends "${missing[@]}"
}

# first_llvm is_installed|is_offered: prints the first version whose clang and headers both are.
first_llvm() {
  local version
  for version in "${llvm_versions[@]}"; do
    if "$1" "clang-$version" && "$1" "llvm-$version-dev"; then
      echo "$version"
      return
    fi
  done
  return 1
}

# Prints the version of LLVM to build with: the tested one wherever apt has it.
choose_llvm() {
  local installed offered
  installed=$(first_llvm is_installed) || true
  if ! command -v apt-get >/dev/null || [[ $installed == "${llvm_versions[0]}" ]]; then
    echo "${llvm_versions[0]}"
    return
  fi
  if [[ -z $installed ]] && can_be_root; then apt_get update; fi # a new system has no lists yet
  offered=$(first_llvm is_offered) || true
  if [[ $offered == "${llvm_versions[0]}" ]] && can_be_root; then
    echo "$offered"
  elif [[ -n $installed$offered ]]; then
    echo "${installed:-$offered}"
  else
    echo "apt offers no LLVM 16 or later here. Take the route without root in docs/guide/install.md." >&2
    return 1
  fi
}

# install_build_tools [PACKAGE...]: what building needs, and these. A conda environment with LLVM brings its own.
install_build_tools() {
  [[ ! -x ${CONDA_PREFIX:-/nonexistent}/bin/llvm-config ]] || return 0
  local llvm
  llvm=$(choose_llvm)
  install_missing "${build_packages[@]}" "clang-$llvm" "llvm-$llvm-dev" "$@"
}

# configure [CMAKE_OPTION...]: an existing build folder keeps its generator.
configure() {
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B build --log-level=WARNING "$@" >&2
}

# build TARGET
build() {
  cmake --build build --parallel "$(nproc)" --target "$1" >&2
}

# build_sanitized address|thread TARGET...: in build/address or build/thread. The first also has UBSan and the fuzzers.
build_sanitized() {
  local folder=build/$1 options=(-DAICSIM_SANITIZE=thread)
  # shellcheck disable=SC2054  # the comma is the compiler's
  [[ $1 == thread ]] || options=(-DAICSIM_SANITIZE=address,undefined -DAICSIM_FUZZ=ON)
  shift
  install_build_tools catch2 librapidcheck-dev clang-16 libclang-rt-16-dev llvm-16 # for its symbolizer
  cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-16 "${options[@]}" >&2
  cmake --build "$folder" --parallel "$(nproc)" --target "$@" >&2
}
