//! The `owl` command.
//!
//! A subcommand is one module under `commands`, with an `Args` and a `run(Args) -> Status`, and one
//! line in each of [`Command`] and [`dispatch`]. `commands/check.rs` is the pattern.

mod checking;
mod commands;
mod dump;
mod output;
mod status;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::status::Status;

const _: () = assert!(!owl_check::faults::CAN_SWITCH_OFF, "`owl` needs every side condition");

/// Proves Owl protocols secure, and compiles them to verified Rust.
#[derive(Parser)]
#[command(
    name = "owl",
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true
)]
#[command(arg_required_else_help = true, after_help = status::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    classic: commands::classic::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Prove a protocol secure
    Check(commands::check::Args),
    /// Search a protocol for an attack, whether or not it is proved
    Attack(commands::attack::Args),
    /// Prove a protocol secure, and write it as a Rust crate with its specification
    Compile(commands::compile::Args),
    /// Prove that a compiled crate does what its specification says
    Verify(commands::verify::Args),
    /// Have Verus verify the runtime that all crates share, so that no `owl verify` has to
    Prepare(commands::prepare::Args),
    /// Say what a diagnostic means, with a wrong and a right example
    Explain(commands::explain::Args),
    /// Lay out source files
    Fmt(commands::fmt::Args),
    /// Tell the service which files make up each project that it is given
    #[command(hide = true)]
    Files(commands::files::Args),
    /// Serve an editor over the Language Server Protocol, on standard input and output
    Lsp(commands::lsp::Args),
}

fn dispatch(cli: Cli) -> Status {
    match cli.command {
        Some(Command::Check(args)) => commands::check::run(args),
        Some(Command::Attack(args)) => commands::attack::run(args),
        Some(Command::Compile(args)) => commands::compile::run(args),
        Some(Command::Verify(args)) => commands::verify::run(args),
        Some(Command::Prepare(args)) => commands::prepare::run(args),
        Some(Command::Explain(args)) => commands::explain::run(args),
        Some(Command::Fmt(args)) => commands::fmt::run(args),
        Some(Command::Files(args)) => commands::files::run(args),
        Some(Command::Lsp(args)) => commands::lsp::run(args),
        None => commands::classic::run(cli.classic),
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    status::exit_on_panic();
    owl_resolve::on_large_stack(|| dispatch(cli)).into()
}
