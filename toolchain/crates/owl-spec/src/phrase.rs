//! Text with lists in it, which are broken over lines where they would pass the margin.

use owl_lower::Listing;

/// The last column.
pub const MARGIN: usize = 100;

/// Some text, and then perhaps a list with more text after it.
#[derive(Clone, Default)]
pub struct Phrase {
    start: String,
    items: Vec<Phrase>,
    end: String,
}

impl Phrase {
    /// Text that is never broken.
    pub fn word(text: impl Into<String>) -> Self {
        Self { start: text.into(), ..Self::default() }
    }

    /// Items with commas between them. `start` ends with the bracket that `end` closes.
    pub fn list(start: impl Into<String>, items: Vec<Self>, end: &str) -> Self {
        let start = start.into();
        match items.is_empty() {
            true => Self::word(format!("{}{}", start.trim_end(), end.trim_start())),
            false => Self { start, items, end: end.into() },
        }
    }

    /// `name(a, b)`.
    pub fn call(name: &str, operands: Vec<Self>) -> Self {
        Self::list(format!("{name}("), operands, ")")
    }

    /// The same, between two texts.
    pub fn within(mut self, before: &str, after: &str) -> Self {
        self.start.insert_str(0, before);
        self.end.push_str(after);
        self
    }

    /// The items, if this is a list that opens with `start`, and otherwise the whole.
    pub fn into_items_of(self, start: &str) -> Vec<Self> {
        if self.start == start { self.items } else { vec![self] }
    }

    /// Writes this and a brace, and indents what follows.
    pub fn write_open(self, out: &mut Listing) {
        self.within("", " {").write(out);
        out.deepen();
    }

    /// All on one line.
    pub fn flat(&self) -> String {
        let items = Vec::from_iter(self.items.iter().map(Self::flat));
        format!("{}{}{}", self.start, items.join(", "), self.end)
    }

    /// On one line if it fits. Otherwise the items stand between the brackets' lines: fields each
    /// on their own, and other items as many to a line as fit.
    pub fn write(&self, out: &mut Listing) {
        let flat = self.flat();
        if self.items.is_empty() || out.indent() + flat.len() <= MARGIN {
            return out.line(flat);
        }
        if let [only] = &self.items[..]
            && !only.items.is_empty()
            && self.start.ends_with('(')
        {
            return only.clone().within(&self.start, &self.end).write(out);
        }
        out.open(self.start.trim_end());
        let mut line = String::new();
        for item in &self.items {
            // Rust takes no comma after the `..` of a pattern.
            let item = item.clone().within("", if item.start == ".." { "" } else { "," });
            let text = item.flat();
            let is_full = out.indent() + line.len() + 1 + text.len() > MARGIN;
            if !line.is_empty() && (is_full || self.start.ends_with("{ ")) {
                out.line(std::mem::take(&mut line));
            }
            if out.indent() + text.len() > MARGIN {
                item.write(out);
            } else {
                line += if line.is_empty() { "" } else { " " };
                line += &text;
            }
        }
        if !line.is_empty() {
            out.line(line);
        }
        out.close(self.end.trim_start());
    }
}
