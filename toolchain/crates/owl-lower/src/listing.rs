//! Generated text, with the Owl construct behind each line.

use owl_diagnostics::Span;

/// A file that is being written.
#[derive(Debug, Default)]
pub struct Listing {
    /// Each line ends with a line feed.
    pub text: String,
    /// One for each line.
    pub origins: Vec<Option<Span>>,
    /// Of the lines written from now on.
    pub origin: Option<Span>,
    depth: usize,
}

impl Listing {
    /// Writes each line of `text` at the current depth.
    pub fn line(&mut self, text: impl AsRef<str>) {
        for line in text.as_ref().split('\n') {
            if !line.is_empty() {
                self.text.extend(std::iter::repeat_n(' ', self.indent()));
            }
            self.text.push_str(line);
            self.text.push('\n');
            self.origins.push(self.origin);
        }
    }

    /// Writes a line and indents those after it.
    pub fn open(&mut self, text: impl AsRef<str>) {
        self.line(text);
        self.deepen();
    }

    /// Indents the lines written from now on by one more level.
    pub fn deepen(&mut self) {
        self.depth += 1;
    }

    /// How many spaces the next line starts with.
    pub fn indent(&self) -> usize {
        4 * self.depth
    }

    /// Goes back one level, and writes a line.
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
