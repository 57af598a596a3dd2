# shellcheck shell=bash
# What the slow check scripts share. They keep tools and builds outside the checkout, in CHECK_DIR.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${CHECK_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/nextfire-checks}
jobs=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
export CMAKE_BUILD_PARALLEL_LEVEL=$jobs

# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

fail() {
  echo "$*" >&2
  exit 1
}

# conda_prefix PACKAGE: prints the folder of a package from conda-forge, which it installs the first time.
conda_prefix() {
  local prefix=$cache/tools/$1
  if [[ ! -d $prefix/conda-meta ]]; then
    command -v micromamba >/dev/null || fail "This check needs micromamba, to install $1 from conda-forge."
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$1" >&2 || exit
  fi
  echo "$prefix"
}

# run_check NAME: runs the function check_NAME in an empty folder, up to its first failing command.
run_check() (
  set -e
  folder=$cache/work/$1
  rm -rf "$folder"
  mkdir -p "$folder"
  cd "$folder"
  "check_$1"
)

# run_checks [NAME...]: runs those of the array `checks` that are named, or else all, and prints a line for each.
# shellcheck disable=SC2154  # The caller sets `checks`.
run_checks() {
  (($# > 0)) || set -- "${checks[@]}"
  local name summary=() status=0
  for name in "$@"; do
    [[ " ${checks[*]} " == *" $name "* ]] || fail "There is no check '$name'. The checks are: ${checks[*]}"
  done

  # Not `if run_check`: in a condition, bash ignores `set -e` all the way down.
  set +e
  for name in "$@"; do
    echo "==== $name"
    local started=$SECONDS verdict=passed
    run_check "$name"
    # shellcheck disable=SC2181
    if (($? != 0)); then
      verdict=FAILED
      status=1
    fi
    summary+=("$(printf '%-20s %s in %d s' "$name" "$verdict" $((SECONDS - started)))")
  done
  printf '%s\n' "${summary[@]}"
  return "$status"
}
