# Sourced by the other scripts. `set_up EXTRA...` leaves a virtual environment first on the PATH,
# holding jax_dali and those extras of pyproject.toml. It repeats only what is out of date.
#
#   PYTHON               The interpreter for a new environment (python3).
#   JAX_DALI_VENV        Where the environment is (.venv in the checkout).
#   JAX_DALI_JAX         The JAX to install, such as "jax==0.10.2" or "jax[cuda13]" (jax).
#   JAX_DALI_EDITABLE    0 installs a copy, as `pip install .` does, not a link to the sources (1).
#   CMAKE_ARGS           Options for the native build, such as -DJAX_DALI_CUDA=OFF.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${JAX_DALI_VENV:-$root/.venv}
python=${PYTHON:-python3}

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2 && exit 1; }

# Whether the C++ compiler accepts these lines.
compiles() {
  local flags=(-std=c++20 -fsyntax-only)
  if command -v brew >/dev/null; then flags+=("-I$(brew --prefix)/include"); fi
  printf '%s\n' "$@" | ${CXX:-c++} "${flags[@]}" ${CXXFLAGS:-} -x c++ - 2>/dev/null
}

# What the build lacks, under Debian's names.
missing_packages() {
  compiles '#include <span>' 'std::span<int> numbers;' || echo g++
  compiles '#include <cstdio>' '#include <jpeglib.h>' 'auto turbo = JCS_EXT_RGB;' || echo libjpeg-dev
  compiles '#include <png.h>' || echo libpng-dev
  "$python" - <<'PYTHON'
import importlib.util, os, sys, sysconfig
name = "python%d.%d" % sys.version_info[:2]
if not importlib.util.find_spec("ensurepip"):
    print(name + "-venv")
if not os.path.exists(sysconfig.get_path("include") + "/Python.h"):
    print(name + "-dev")
PYTHON
}

apt_install() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || fail "as root, run: apt-get update && apt-get install $*"
    as_root=(sudo "${as_root[@]}")
  fi
  say "Installing $* with apt"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

install_system_packages() {
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    fail "jax_dali needs Python 3.11 or later, which $python is not; name one with PYTHON="
  local missing
  missing=$(missing_packages | xargs)
  if [ -n "$missing" ] && command -v apt-get >/dev/null; then
    apt_install $missing
    missing=$(missing_packages | xargs)
  fi
  [ -z "$missing" ] || fail "the build lacks what Debian calls: $missing
It needs a C++20 compiler, and the headers of libjpeg-turbo, libpng and Python.
  Fedora, RHEL:  sudo dnf install gcc-c++ libjpeg-turbo-devel libpng-devel python3-devel
  Arch:          sudo pacman -S gcc libjpeg-turbo libpng
  macOS:         xcode-select --install; brew install jpeg-turbo libpng"
}

# The package's dependencies and those of the named extras, one on each line.
requirements() {
  "$python" - "$root/pyproject.toml" "$@" <<'PYTHON'
import pathlib, sys, tomllib
project = tomllib.loads(pathlib.Path(sys.argv[1]).read_text())["project"]
extras = [project["optional-dependencies"][name] for name in sys.argv[2:]]
print(*sum(extras, project["dependencies"]), sep="\n")
PYTHON
  echo "${JAX_DALI_JAX:-jax}"
}

# `unless_done NAME KEY COMMAND...` runs the command, unless it last succeeded with the same key.
unless_done() {
  local stamp=$venv/$1.done key=$2
  shift 2
  if [ ! -f "$stamp" ] || [ "$(cat "$stamp")" != "$key" ]; then
    rm -f "$stamp"
    "$@"
    echo "$key" >"$stamp"
  fi
}

create_environment() {
  install_system_packages
  say "Creating $venv"
  "$python" -m venv "$venv"
}

install_requirements() {
  say "Installing the dependencies for: $*"
  requirements "$@" >"$venv/requirements.txt"
  "$python" -m pip install --quiet --disable-pip-version-check -r "$venv/requirements.txt"
}

install_package() {
  install_system_packages
  say "Building jax_dali"
  "$python" -m pip install --quiet --disable-pip-version-check "$@" "$root"
}

# `enter_environment EXTRA...` is `set_up` without jax_dali itself.
enter_environment() {
  unless_done environment "$venv" create_environment
  PATH=$venv/bin:$PATH python=$venv/bin/python
  unless_done "requirements-$(tr " " - <<<"$*")" "$(requirements "$@")" install_requirements "$@"
}

set_up() {
  enter_environment "$@"
  local sources=(pyproject.toml CMakeLists.txt native) mode=--editable checksum
  if [ "${JAX_DALI_EDITABLE:-1}" = 0 ]; then sources+=(jax_dali) mode=; fi
  checksum=$(cd "$root" && find "${sources[@]}" -type f ! -name '*.pyc' -exec cksum {} + | sort | cksum)
  unless_done package "$root $checksum $mode ${CMAKE_ARGS:-}" install_package $mode
}
