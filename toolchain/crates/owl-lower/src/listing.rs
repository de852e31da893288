//! Generated text, with the Owl construct behind each line.

use owl_diagnostics::Span;

#[derive(Debug, Default)]
pub struct Listing {
    pub text: String,
    /// One for each line.
    pub origins: Vec<Option<Span>>,
    /// Of the lines written from now on.
    pub origin: Option<Span>,
    depth: usize,
}

impl Listing {
    pub fn line(&mut self, text: impl AsRef<str>) {
        for line in text.as_ref().split('\n') {
            if !line.is_empty() {
                self.text.extend(std::iter::repeat_n("    ", self.depth));
            }
            self.text.push_str(line);
            self.text.push('\n');
            self.origins.push(self.origin);
        }
    }

    /// Writes a line and indents those after it.
    pub fn open(&mut self, text: impl AsRef<str>) {
        self.line(text);
        self.depth += 1;
    }

    pub fn close(&mut self, text: impl AsRef<str>) {
        self.depth -= 1;
        self.line(text);
    }

    /// For a line such as `} else {`.
    pub fn reopen(&mut self, text: impl AsRef<str>) {
        self.close(text);
        self.depth += 1;
    }
}
