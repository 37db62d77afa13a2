# Sourced by the other tools: moves to the checkout, and puts a package library
# of the user's own first, so that nothing needs root.
cd "$(dirname "${BASH_SOURCE[0]}")/.."
cache="${XDG_CACHE_HOME:-$HOME/.cache}/occam"
library="$cache/R-$(Rscript -e 'cat(format(getRversion()[, 1:2]))')"
mkdir -p "$library"
export R_LIBS="$library${R_LIBS:+:$R_LIBS}"
export MAKEFLAGS="${MAKEFLAGS:--j2}"

# Installs occam's imports and the named packages, where they are missing.
install_missing() {
  Rscript tools/install-missing.R "$@"
}

# Unless the same source is installed already.
install_occam() {
  local log="$library/occam-install.log" stamp="$library/occam/source-sum" sum
  sum=$(find DESCRIPTION NAMESPACE R data inst man src -type f ! -name '*.o' ! -name '*.so' |
    LC_ALL=C sort | xargs cksum | cksum)
  [ "$(cat "$stamp" 2>/dev/null)" != "$sum" ] || return 0
  echo "Building occam"
  R CMD INSTALL --library="$library" . >"$log" 2>&1 || { cat "$log"; return 1; }
  echo "$sum" >"$stamp"
}

# Makes an environment of conda-forge's packages, unless it was made from the same list.
install_conda() {
  local prefix=$1
  shift
  [ "$(cat "$prefix/occam-list" 2>/dev/null)" != "$*" ] || return 0
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge "$@"
  echo "$*" >"$prefix/occam-list"
}

# An R from conda-forge has a compiler of its own, so it builds a clean copy. Moves to that copy.
install_in_conda() {
  copy=$(mktemp -d)
  trap 'rm -rf "$copy"' EXIT
  cp -R DESCRIPTION NAMESPACE R data inst src tests tools "$copy"
  cd "$copy"
  export R_LIBS=""
  micromamba run -p "$1" R CMD INSTALL --preclean --no-docs . >install.log 2>&1 ||
    { cat install.log; return 1; }
}
