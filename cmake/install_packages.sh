#!/usr/bin/env bash
# Installs those of the named Debian or Ubuntu packages that are missing, and says which. It fails
# if it may not or cannot: under RANDASSAY_INSTALL=0, without apt, or where sudo refuses.
set -euo pipefail
missing=()
for package in "$@"; do
  if [[ $(dpkg-query --show --showformat '${db:Status-Abbrev}' "$package" 2>/dev/null) != *ii* ]]; then
    missing+=("$package")
  fi
done
if [ ${#missing[@]} = 0 ]; then exit 0; fi

give_up() {
  echo "Not installing ${missing[*]}: $1" >&2
  exit 1
}
[ "${RANDASSAY_INSTALL:-1}" != 0 ] || give_up "RANDASSAY_INSTALL is 0"
command -v apt-get >/dev/null || give_up "this system has no apt"
as_root=()
if [ "$(id -u)" != 0 ]; then
  as_root=(sudo)
  command -v sudo >/dev/null || give_up "you are not root, and there is no sudo"
  # So that a user who has no right to it is not asked for a password.
  id -nG | grep -qwE 'sudo|wheel|admin' || sudo -n -l >/dev/null 2>&1 || give_up "you may not use sudo"
  echo "Using sudo to install packages. To go without, set RANDASSAY_INSTALL=0." >&2
fi

"${as_root[@]}" apt-get update -qq >&2 || give_up "apt-get update failed"
# One package that this release lacks would make apt refuse them all.
offered=()
absent=()
for package in "${missing[@]}"; do
  if [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]]; then
    offered+=("$package")
  else
    absent+=("$package")
  fi
done
if [ ${#offered[@]} != 0 ]; then
  echo "Installing ${offered[*]}" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${offered[@]}" >&2
fi
missing=("${absent[@]}")
[ ${#missing[@]} = 0 ] || give_up "this release of the system lacks them"
