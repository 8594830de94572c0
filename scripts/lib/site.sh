# shellcheck shell=bash
# Builds the site for release. Source it from the project's root, after tools.sh.

need_site_tools() {
  need_rust
  need_python
  need_node
  need_trunk
  need_wasm_opt
  need_wasm_bindgen
}

# The first download, gzipped, may not pass this many bytes.
# shellcheck disable=SC2034
RELEASE_BUDGET=1500000
# The same for the site that the tests use, which skips link-time optimisation and measures 6% larger.
# shellcheck disable=SC2034
TEST_BUDGET=1600000

# build_site FOLDER TRUNK_OPTION...
# index.html fixes the pages' features and the workers' profile. So --cargo-profile reaches only the pages,
# and --features only the workers.
build_site() {
  local folder=$1
  shift
  mkdir -p target
  trunk build --release --locked --dist target/flat-site "$@"
  node scripts/lib/split_worker.mjs target/flat-site
  scripts/lib/split_text.py target/flat-site/worker_{bg,rest}.wasm
  scripts/lib/order_functions.py target/flat-site/{app,worker}_bg.wasm
  scripts/lib/arrange.py target/flat-site "$folder"
}
