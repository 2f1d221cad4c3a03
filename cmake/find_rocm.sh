#!/bin/sh
# Prints the folder of the ROCm that the user has installed, or nothing if there is none but the
# distribution's in /usr. ./run and CMake both ask this, and so agree. In order, it takes
# $ROCM_PATH, the first ROCm on the PATH, /opt/rocm, and the newest /opt/rocm-VERSION.

# Any one part counts, since the distribution's packages must not be added to a partial ROCm either.
take_if_rocm() {
  prefix=$(readlink -f "$1") || return 0
  case $prefix in / | /usr) return ;; esac
  for part in "$prefix"/bin/hipcc "$prefix"/include/hip "$prefix"/lib*/libamdhip64.so*; do
    # A link to hipcc, as in /usr/local/bin, does not make this folder a ROCm.
    if [ "$part" = "$prefix/bin/hipcc" ] && [ -L "$part" ]; then continue; fi
    if [ -e "$part" ]; then echo "$prefix" && exit; fi
  done
}

if [ -n "${ROCM_PATH:-}" ]; then echo "$ROCM_PATH" && exit; fi
IFS=:
for folder in $PATH; do
  if [ -d "$folder" ]; then take_if_rocm "$folder/.."; fi
  # AMD's packages link /usr/bin/hipcc to their own.
  if [ -L "$folder/hipcc" ]; then take_if_rocm "$(dirname "$(readlink -f "$folder/hipcc")")/.."; fi
done
take_if_rocm /opt/rocm
take_if_rocm "$(printf '%s\n' /opt/rocm-* | sort -V | tail -n 1)"
