//! What the rules for written phrases need beyond a [`Judge`]: they give the program's variables
//! their meaning, and leave evidence.

use std::ops::{Deref, DerefMut};

use owl_resolve::ir::Var;

use super::Judge;
use crate::findings::{Findings, Record, Trust};
use crate::origins::Origins;
use crate::site::Local;
use crate::{CaseView, Options};

/// A [`Judge`] that also binds variables and adds to the evidence. It cannot read or drop evidence,
/// report an error, or go on after one.
pub struct Elaborator<'p> {
    pub(super) judge: Judge<'p>,
    pub(super) findings: Findings,
}

impl<'p> Elaborator<'p> {
    /// What the caller of the check asked for.
    pub fn options(&self) -> &'p Options {
        self.judge.job.options
    }

    /// Says what a variable of the program stands for.
    pub fn set_local(&mut self, var: Var, local: Local) {
        self.judge.site.set(var, local);
    }

    /// To note where a value comes from, and which values a statement reads.
    pub fn origins_mut(&mut self) -> &mut Origins<'p> {
        &mut self.judge.origins
    }

    /// Adds evidence for the compiler, or for a check of the whole program.
    pub fn record(&mut self, record: Record) {
        self.findings.records.push(record);
    }

    /// Records an assumption of the current expression.
    pub fn trust(&mut self, trust: Trust, message: impl Into<String>) {
        self.record(Record::Trusted { node: self.site.node.0, trust, message: message.into() });
    }

    /// The latest view that was taken for an editor.
    pub fn latest_view(&mut self) -> Option<&mut CaseView> {
        self.findings.views.last_mut()
    }
}

impl<'p> Deref for Elaborator<'p> {
    type Target = Judge<'p>;

    fn deref(&self) -> &Judge<'p> {
        &self.judge
    }
}

impl DerefMut for Elaborator<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.judge
    }
}
