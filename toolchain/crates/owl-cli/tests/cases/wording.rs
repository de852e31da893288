//! What a person reads for each diagnostic code, kept as a snapshot.
//!
//! After changing a message on purpose, run the tests with `INSTA_UPDATE=always`, and read the diff.

use libtest_mimic::Failed;

use crate::marked;
use crate::pages::Block;

/// The wrong programs on the page of `owl explain` for a code.
pub fn examples(blocks: Vec<Block>) -> Vec<String> {
    let is_wrong_program = |block: &Block| block.section == "Wrong" && block.language == "owl";
    blocks.into_iter().filter(is_wrong_program).map(|block| block.text).collect()
}

pub fn run(code: &str, examples: &[String]) -> Result<(), Failed> {
    let mut printed = String::new();
    for example in examples {
        printed += str::from_utf8(&marked::owl_check(example, "human")?.stderr)?;
    }
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(code, printed);
    });
    Ok(())
}
