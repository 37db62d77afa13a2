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

install_occam() {
  local log="$library/occam-install.log"
  echo "Building occam"
  R CMD INSTALL --library="$library" . >"$log" 2>&1 || { cat "$log"; return 1; }
}
