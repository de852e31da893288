//! Prints each crate's provider, and the length of the hash that its suite gives.

macro_rules! describe {
    ($protocol:ident) => {{
        use $protocol::parties::hasher::{Config, Party};
        use $protocol::runtime::{PROVIDER, Public, network::Memory};
        let digest = Party::new(Config {}).digest(&mut Memory::pair().0, &Public::from(b"text")).unwrap();
        println!("{PROVIDER} {}", digest.len());
    }};
}

fn main() {
    describe!(first);
    describe!(second);
}
