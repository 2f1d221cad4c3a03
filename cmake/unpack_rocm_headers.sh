#!/usr/bin/env bash
# Unpacks the headers of HIP and rocRAND, and nothing else, from Debian's or Ubuntu's packages. It
# needs no root and installs nothing: unpack_rocm_headers.sh FOLDER [SUITE], then ROCM_PATH=FOLDER.
# SUITE, such as `experimental`, is another suite of the archive that the system already uses.
set -euo pipefail
mkdir -p "$1"
folder=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir -p lists/partial none
apt=(apt-get -qq -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch"
  -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
if [ $# = 2 ]; then
  # shellcheck disable=SC2016  # The field is apt's to expand.
  archive=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' | sed -n 1p)
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive $2 main" >sources.list
  apt+=(-o "Dir::Etc::SourceList=$scratch/sources.list" -o "Dir::Etc::SourceParts=$scratch/none"
    -o Dir::State::status=/dev/null)
fi
"${apt[@]}" update
"${apt[@]}" download libamdhip64-dev librocrand-dev
for package in *.deb; do dpkg-deb --extract "$package" unpacked; done
cp -r unpacked/usr/include "$folder"
