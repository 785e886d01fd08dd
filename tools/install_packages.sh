#!/usr/bin/env bash
# Usage: install_packages.sh GROUP...
# Installs whatever is missing from those groups of packages.txt.
set -euo pipefail

wanted=()
while read -r group packages; do
  for package in $packages; do
    if [[ " $* " == *" $group "* ]]; then wanted+=("$package"); fi
  done
done <"$(dirname "$0")/packages.txt"

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu, so install the equivalents of these yourself: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  # A program may have come from elsewhere: Ubuntu's Chromium is a snap.
  if command -v "${package%\?}" >/dev/null; then continue; fi
  if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
    missing+=("$package")
  fi
done
if ((${#missing[@]} == 0)); then exit 0; fi

echo "Installing ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then as_root=(sudo "${as_root[@]}"); fi
"${as_root[@]}" apt-get update -qq || echo "Some package lists could not be updated; trying with the rest." >&2
available=()
for package in "${missing[@]}"; do
  if [[ $package != *\? || -n $(apt-cache pkgnames "${package%\?}") ]]; then available+=("${package%\?}"); fi
done
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${available[@]}"
