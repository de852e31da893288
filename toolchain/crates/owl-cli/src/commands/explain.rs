//! `owl explain`.

use owl_diagnostics::{Code, closest};

use crate::output::{note, print};
use crate::status::Status;

macro_rules! define_page {
    ($($case:ident = $name:literal,)*) => {
        /// The Markdown that explains a code. Its first line is its title.
        pub fn page(code: Code) -> &'static str {
            match code {
                $(Code::$case => include_str!(concat!("../../explain/", $name, ".md")),)*
            }
        }
    };
}

owl_diagnostics::with_codes!(define_page);

#[derive(clap::Args)]
pub struct Args {
    /// A diagnostic's code, such as `unbound-variable`. Without one, lists them all
    code: Option<String>,
}

pub fn run(args: Args) -> Status {
    let Some(name) = args.code else {
        for &code in Code::ALL {
            let title = page(code).lines().next().unwrap_or_default().trim_start_matches("# ");
            print(&format!("{code:28} {title}"));
        }
        return Status::Accepted;
    };
    if let Some(code) = Code::named(&name) {
        print(page(code).trim_end());
        return Status::Accepted;
    }
    let advice = match closest(&name, Code::ALL.iter().map(|code| code.name())) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => "`owl explain` lists them all.".into(),
    };
    note(&format!("owl: no diagnostic has the code {name:?}. {advice}"));
    Status::Refused
}
