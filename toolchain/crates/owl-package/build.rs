//! Cargo would not otherwise notice a file added to what this crate embeds.

fn main() {
    println!("cargo::rerun-if-changed=../owl-runtime/src");
    println!("cargo::rerun-if-changed=../owl-harness/src");
}
