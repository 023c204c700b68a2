# Helpers for the steps.

# debian PACKAGE...: installs those that are missing.
debian() {
  { dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>&1 || true; } | grep -vx installed >/dev/null || return 0
  local sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}
