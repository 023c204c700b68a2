# Helpers for the steps.

# debian PACKAGE...: installs those that are missing.
debian() {
  { dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>&1 || true; } | grep -vx installed >/dev/null || return 0
  local sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# conda_forge FOLDER ARGUMENT...: installs into $CI_TOOLS/FOLDER, unless the same is there already.
conda_forge() {
  local prefix="$CI_TOOLS/$1"
  shift
  (
    flock 9
    [ "$(cat "$prefix/.installed" 2>/dev/null)" != "$*" ] || exit 0
    command -v micromamba >/dev/null || { echo "error: this step needs micromamba on PATH" >&2; exit 1; }
    rm -rf "$prefix"
    micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null
    echo "$*" >"$prefix/.installed"
  ) 9>"$prefix.lock"
}
