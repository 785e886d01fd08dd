#!/usr/bin/env bash
# Unpacks the arm64 builds of the libraries in packages.txt into build/aarch64/sysroot, from this system's release.
# Nothing is installed, and no Arm code runs.
set -euo pipefail

tools=$(dirname "$0")
root=$(realpath -m "$tools/../build/aarch64/sysroot")
# shellcheck source=/dev/null
source /etc/os-release
components=main
if [[ $ID != debian ]]; then components=main,universe; fi
libraries=$(awk '$1 == "build"' "$tools/packages.txt" | grep -oE '[^ ]+-dev|libjs-[^ ]+' | paste -sd,)

echo "Unpacking arm64 libraries into $root"
rm -rf "$root"
mkdir -p "$root"
mmdebstrap --quiet --mode=chrootless --variant=extract --architectures=arm64 --components="$components" \
  --include="libc6-dev,libblas3,liblapack3,$libraries" "${UBUNTU_CODENAME:-$VERSION_CODENAME}" "$root"

# Links that installing would have made.
if [[ ! -e $root/lib ]]; then ln -s usr/lib "$root/lib"; fi
for library in "$root"/usr/lib/aarch64-linux-gnu/{blas,lapack}/*.so*; do
  ln -sfr "$library" "$root/usr/lib/aarch64-linux-gnu/"
done

# An absolute link would lead out of the folder.
find "$root" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
  ln -sfnr "$root$(readlink "$link")" "$link"
done
