//! The counts of a campaign.

use std::collections::BTreeMap;
use std::fmt;

use owl_json::AttackVerdict;

use crate::{Checked, Feature, Trial};

/// How the searches of some programs ended.
#[derive(Debug, Default)]
pub struct Searches {
    /// The search reached its bound, and found nothing.
    pub complete: u64,
    /// It stopped early, and had found nothing.
    pub undecided: u64,
    /// It found an attack, and replayed it.
    pub attacked: u64,
}

/// What came of many trials.
#[derive(Debug, Default)]
pub struct Tally {
    /// All of them.
    pub generated: u64,
    /// With no hole.
    pub accepted: u64,
    /// The accepted programs that have a slip.
    pub accepted_with_slips: u64,
    /// By an error of the checker.
    pub rejected: u64,
    /// The rejected programs that have no slip, and so should have been accepted.
    pub rejected_without_slips: u64,
    /// For a hole or a limit.
    pub undecided: u64,
    /// Of the accepted programs.
    pub of_accepted: Searches,
    /// Of the rejected programs.
    pub of_rejected: Searches,
    /// In how many accepted programs each feature occurs.
    pub features: BTreeMap<Feature, u64>,
    /// See [`Trial::is_finding`].
    pub findings: u64,
}

impl Tally {
    /// Counts one more trial.
    pub fn add(&mut self, trial: &Trial) {
        let has_slips = !trial.program.slips.is_empty();
        self.generated += 1;
        self.findings += u64::from(trial.is_finding());
        match trial.checked {
            Some(Checked::Accepted) => {
                self.accepted += 1;
                self.accepted_with_slips += u64::from(has_slips);
                for &feature in &trial.program.features {
                    *self.features.entry(feature).or_default() += 1;
                }
            }
            Some(Checked::Rejected(_)) => {
                self.rejected += 1;
                self.rejected_without_slips += u64::from(!has_slips);
            }
            Some(Checked::Undecided(_)) => self.undecided += 1,
            Some(Checked::IllFormed(_)) | None => {}
        }
        let searches =
            if trial.is_accepted() { &mut self.of_accepted } else { &mut self.of_rejected };
        match trial.verdict() {
            Some(AttackVerdict::None) => searches.complete += 1,
            Some(AttackVerdict::Undecided) => searches.undecided += 1,
            Some(AttackVerdict::Found) => searches.attacked += 1,
            Some(AttackVerdict::IllFormed) | None => {}
        }
    }
}

fn row(formatter: &mut fmt::Formatter, label: &str, count: u64, whole: u64) -> fmt::Result {
    let share = 100.0 * count as f64 / whole.max(1) as f64;
    writeln!(formatter, "{label:<40}{count:>8}{share:>7.1}%")
}

impl Searches {
    fn write(&self, formatter: &mut fmt::Formatter, whole: u64) -> fmt::Result {
        row(formatter, "  searched to the bound", self.complete, whole)?;
        row(formatter, "  search undecided", self.undecided, whole)?;
        row(formatter, "  attacked", self.attacked, whole)
    }
}

/// A table, in which an indented row's share is of the row above it.
impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        row(formatter, "Generated", self.generated, self.generated)?;
        row(formatter, "Accepted with no hole", self.accepted, self.generated)?;
        row(formatter, "  though it has a slip", self.accepted_with_slips, self.accepted)?;
        self.of_accepted.write(formatter, self.accepted)?;
        row(formatter, "Rejected", self.rejected, self.generated)?;
        row(formatter, "  though it has no slip", self.rejected_without_slips, self.rejected)?;
        let Searches { complete, undecided, attacked } = self.of_rejected;
        if complete + undecided + attacked > 0 {
            self.of_rejected.write(formatter, self.rejected)?;
        }
        row(formatter, "Left undecided by a hole or a limit", self.undecided, self.generated)?;
        row(formatter, "Findings", self.findings, self.generated)?;
        writeln!(formatter, "\nAmong the accepted")?;
        for (feature, text) in Feature::ALL {
            let count = self.features.get(feature).copied().unwrap_or(0);
            row(formatter, &format!("  {text}"), count, self.accepted)?;
        }
        Ok(())
    }
}
