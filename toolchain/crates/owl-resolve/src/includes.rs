//! Reads and parses the entry file and everything that it includes, each file once.

use std::io;
use std::path::{Path, PathBuf};

use owl_diagnostics::{Code, Diagnostic, FileId, SourceFile, Span, closest};
use owl_syntax::ast::{Decl, DeclForm, View};
use owl_syntax::{Node, limits};

use crate::Project;
use crate::files::{Files, PROJECT_BYTES, PROJECT_FILES, cause, decode, relative, without_dots};

#[derive(Default)]
pub(crate) struct Expansion {
    /// The top-level declarations in order: a file, and a position among its root's children.
    pub declarations: Vec<(FileId, usize)>,
    /// An include failed, so any member may have been meant to come from it.
    pub incomplete: bool,
}

pub(crate) struct Loader<'f> {
    files: &'f dyn Files,
    entry_folder: PathBuf,
    confined: bool,
    project: Project,
    expansion: Expansion,
    /// The files being expanded, outermost first.
    open: Vec<FileId>,
    bytes: usize,
    refused: bool,
}

impl<'f> Loader<'f> {
    pub fn new(files: &'f dyn Files, folder: &Path, entry: &Path, confined: bool) -> Self {
        Self {
            files,
            entry_folder: entry.parent().unwrap_or(folder).into(),
            confined,
            project: Project { folder: folder.into(), ..Project::default() },
            expansion: Expansion::default(),
            open: Vec::new(),
            bytes: 0,
            refused: false,
        }
    }

    pub fn finish(self) -> (Project, Expansion) {
        (self.project, self.expansion)
    }

    pub fn load_entry(&mut self, entry: &Path) -> io::Result<()> {
        self.expand(entry, None)
    }

    fn refuse(&mut self, diagnostic: Diagnostic) {
        self.project.diagnostics.push(diagnostic);
        self.refused = true;
    }

    fn expand(&mut self, path: &Path, include: Option<Span>) -> io::Result<()> {
        let bytes = self.files.read(path)?;
        let Some(file) = self.admit(path, bytes, include) else { return Ok(()) };
        let parse = owl_syntax::parse(file, &self.project.sources.file(file).text);
        let included = |item: &Node| {
            let DeclForm::Include { path } = Decl::cast(item)?.form() else { return None };
            Some(path.span(file))
        };
        let includes: Vec<_> = parse.root.children.iter().map(included).collect();
        self.project.trees.push(parse.root);
        self.project.diagnostics.extend(parse.diagnostics);
        self.open.push(file);
        for (position, include) in includes.into_iter().enumerate() {
            match include {
                Some(quoted) if !self.refused => self.include(quoted),
                Some(_) => {}
                None => self.expansion.declarations.push((file, position)),
            }
        }
        self.open.pop();
        Ok(())
    }

    /// Adds the file to the sources. Gives nothing if it is too large, or is not UTF-8.
    fn admit(&mut self, path: &Path, bytes: Vec<u8>, include: Option<Span>) -> Option<FileId> {
        let name = relative(path, &self.project.folder);
        let add = |project: &mut Project, text| {
            project.sources.add(SourceFile::new(name.clone(), path.into(), text))
        };
        self.bytes += bytes.len();
        if self.bytes > PROJECT_BYTES {
            add(&mut self.project, String::new());
            let limit = format!("{} MiB of source in a project", PROJECT_BYTES >> 20);
            self.refuse(limits::exceeded(include.unwrap_or_default(), limit));
            return None;
        }
        match decode(bytes) {
            Ok(text) => Some(add(&mut self.project, text)),
            Err((valid, cause)) => {
                let end = valid.len() as u32;
                let span = Span { file: add(&mut self.project, valid), start: end, end };
                let diagnostic = Diagnostic::error(
                    Code::Encoding,
                    span,
                    format!("`{name}` is not UTF-8: {cause}"),
                );
                self.refuse(diagnostic.with_help("save the file with the encoding UTF-8"));
                None
            }
        }
    }

    fn include(&mut self, quoted: Span) {
        let written = self.project.sources.text(quoted).trim_matches('"').to_owned();
        let outcome = self.find(&written, quoted).and_then(|path| {
            let known =
                self.project.sources.files().find(|(_, file)| file.path == path).map(|(id, _)| id);
            self.project.symbols.includes.push((quoted, path.clone()));
            match known {
                Some(file) => self.note_cycle(file, quoted),
                None if self.project.sources.files().len() == PROJECT_FILES => {
                    self.refuse(limits::exceeded(
                        quoted,
                        format!("{PROJECT_FILES} files in a project"),
                    ));
                }
                None => self
                    .expand(&path, Some(quoted))
                    .map_err(|error| missing(&written, quoted, &error))?,
            }
            Ok(())
        });
        if let Err(diagnostic) = outcome {
            self.expansion.incomplete = true;
            self.project.diagnostics.push(*diagnostic);
            self.refused = self.project.diagnostics.len() >= limits::REPORTED_ERRORS;
        }
    }

    /// Looks beside the entry file first, and then beside the including file. A file is known by
    /// the way that led to it, whatever links lie on that way, so a copy of the project without
    /// the links is read alike.
    fn find(&self, written: &str, quoted: Span) -> Result<PathBuf, Box<Diagnostic>> {
        let outside = || {
            let message = format!("cannot include `{written}`: it lies outside the project");
            let help = "give a relative path that stays inside the project's folder";
            Box::new(
                Diagnostic::error(Code::IncludeOutsideProject, quoted, message).with_help(help),
            )
        };
        let escapes = |path: &Path| self.confined && !path.starts_with(&self.project.folder);
        if self.confined && Path::new(written).has_root() {
            return Err(outside());
        }
        let own_folder =
            self.project.sources.file(quoted.file).path.parent().unwrap_or(&self.entry_folder);
        let mut failure = None;
        for candidate in include_candidates(&self.entry_folder, own_folder, written) {
            // Judged by its spelling first, so that the answer tells nothing of what exists
            // outside.
            if escapes(&candidate) {
                continue;
            }
            match self.files.identify(&candidate) {
                Ok(real) if escapes(&real) => return Err(outside()),
                Ok(_) => return Ok(candidate),
                Err(error) => failure = Some((candidate, error)),
            }
        }
        let (candidate, error) = failure.ok_or_else(outside)?;
        let mut diagnostic = missing(written, quoted, &error);
        let beside = candidate
            .parent()
            .filter(|folder| !escapes(folder))
            .and_then(|folder| self.files.list(folder));
        let names = beside.iter().flatten().filter_map(|path| path.file_name()?.to_str());
        let wanted = candidate.file_name().unwrap_or_default().to_string_lossy();
        diagnostic.help = closest(&wanted, names).map(|name| format!("did you mean `{name}`?"));
        Err(diagnostic)
    }

    fn note_cycle(&mut self, file: FileId, quoted: Span) {
        let Some(start) = self.open.iter().position(|&open| open == file) else { return };
        let names = self.open[start..]
            .iter()
            .chain([&file])
            .map(|&id| self.project.sources.file(id).name.as_str());
        let message = format!(
            "these files include each other in a cycle: {}",
            names.collect::<Vec<_>>().join(" -> ")
        );
        let note = "each file is expanded once, so this `include` does nothing";
        if self.project.diagnostics.len() < limits::REPORTED_ERRORS {
            self.project
                .diagnostics
                .push(Diagnostic::warning(Code::IncludeCycle, quoted, message).with_note(note));
        }
    }
}

/// The paths that an `include` tries, in order.
pub fn include_candidates(entry_folder: &Path, own_folder: &Path, written: &str) -> [PathBuf; 2] {
    [entry_folder, own_folder].map(|folder| without_dots(&folder.join(written)))
}

fn missing(written: &str, quoted: Span, error: &io::Error) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(
        Code::MissingInclude,
        quoted,
        format!("cannot include `{written}`: {}", cause(error)),
    ))
}
