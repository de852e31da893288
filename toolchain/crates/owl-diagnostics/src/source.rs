//! The files of a project, and lines and columns in them.

use std::ops::Range;
use std::path::PathBuf;

use crate::{FileId, Span};

/// The text of one file, with where its lines start.
#[derive(Debug)]
pub struct SourceFile {
    /// As shown to the user: relative to the project's folder.
    pub name: String,
    /// Where it was read from.
    pub path: PathBuf,
    /// As it was saved, with its own line ends.
    pub text: String,
    line_starts: Vec<u32>,
}

impl SourceFile {
    /// A line ends in LF, CRLF or a lone CR. A byte-order mark comes before the first line.
    pub fn new(name: String, path: PathBuf, text: String) -> Self {
        let first = text.len() - text.strip_prefix('\u{feff}').unwrap_or(&text).len();
        let ends =
            text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        let line_starts =
            std::iter::once(first).chain(ends.map(|(at, _)| at + 1)).map(|at| at as u32).collect();
        Self { name, path, text, line_starts }
    }

    /// A final line end starts one more line, which is empty.
    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// Counts from 0.
    pub fn line_of(&self, offset: u32) -> usize {
        self.line_starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// Without its line end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let bound = |line: usize| {
            self.line_starts.get(line).map_or(self.text.len(), |&start| start as usize)
        };
        let start = bound(line);
        start..start + self.text[start..bound(line + 1)].trim_end_matches(['\n', '\r']).len()
    }

    /// The line of `offset`, from 0, and that line's text before it.
    pub fn locate(&self, offset: u32) -> (usize, &str) {
        let line = self.line_of(offset);
        let range = self.line_range(line);
        (
            line,
            &self.text[range.start
                ..self.text.floor_char_boundary((offset as usize).clamp(range.start, range.end))],
        )
    }
}

/// Lines and columns count from 1, columns in characters. The end is just past the last character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    /// The file's [name](SourceFile::name).
    pub file: &'a str,
    /// The first line.
    pub line: usize,
    /// The first column.
    pub column: usize,
    /// The last line.
    pub end_line: usize,
    /// The column after the last.
    pub end_column: usize,
}

impl std::fmt::Display for Place<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// All the files that spans can point into.
#[derive(Debug, Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
}

impl SourceMap {
    /// Takes a file in, and gives its id.
    pub fn add(&mut self, file: SourceFile) -> FileId {
        self.files.push(file);
        FileId(self.files.len() as u32 - 1)
    }

    /// The id must come from this map.
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// In the order in which they were added.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (FileId, &SourceFile)> {
        self.files.iter().enumerate().map(|(position, file)| (FileId(position as u32), file))
    }

    /// What a span covers.
    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.start as usize..span.end as usize]
    }

    /// A span as lines and columns.
    pub fn place(&self, span: Span) -> Place<'_> {
        let file = self.file(span.file);
        let [(line, column), (end_line, end_column)] = [span.start, span.end]
            .map(|offset| file.locate(offset))
            .map(|(line, before)| (line + 1, before.chars().count() + 1));
        Place { file: &file.name, line, column, end_line, end_column }
    }
}
