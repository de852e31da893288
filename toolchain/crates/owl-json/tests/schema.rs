//! `schema.json` is what the types say.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_schema_file_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("schema.json");
    let current = format!("{:#}\n", owl_json::schema());
    if env::var_os("OWL_GENERATE").is_some() {
        fs::write(&path, &current).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == current, "it is stale: run `make generate`");
}
