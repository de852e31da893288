//! Gives each binder of a function its own slot, so that shadowing is settled before anything runs.

use proc_macro2::Ident;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Scope {
    /// By slot.
    pub names: Vec<String>,
    visible: FxHashMap<String, Vec<usize>>,
    in_order: Vec<usize>,
}

impl Scope {
    pub fn bind(&mut self, name: &Ident) -> usize {
        let slot = self.names.len();
        self.names.push(name.to_string());
        self.visible.entry(name.to_string()).or_default().push(slot);
        self.in_order.push(slot);
        slot
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.visible.get(name)?.last().copied()
    }

    pub fn mark(&self) -> usize {
        self.in_order.len()
    }

    /// Ends the scope of all that was bound since `mark`.
    pub fn close(&mut self, mark: usize) {
        for slot in self.in_order.drain(mark..) {
            self.visible.get_mut(&self.names[slot]).and_then(Vec::pop);
        }
    }
}
