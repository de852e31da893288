//! `owl explain`.

use owl_diagnostics::closest;

use crate::output::{note, print};
use crate::status::Status;

/// Each code with its page, in Markdown. A page's first line is its title.
pub const PAGES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/pages.rs"));

#[derive(clap::Args)]
pub struct Args {
    /// A diagnostic's code, such as `unbound-variable`. Without one, lists them all
    code: Option<String>,
}

pub fn run(args: Args) -> Status {
    let Some(code) = args.code else {
        for (code, page) in PAGES {
            print(&format!(
                "{code:28} {}",
                page.lines().next().unwrap_or_default().trim_start_matches("# ")
            ));
        }
        return Status::Accepted;
    };
    if let Some((_, page)) = PAGES.iter().find(|(own, _)| *own == code) {
        print(page.trim_end());
        return Status::Accepted;
    }
    let advice = match closest(&code, PAGES.iter().map(|(code, _)| *code)) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => "`owl explain` lists them all.".into(),
    };
    note(&format!("owl: no diagnostic has the code {code:?}. {advice}"));
    Status::Refused
}
