//! What is shown while a check runs: a bar on a terminal, or events for another program.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use owl_check::{Answer, DefReport, DefStatus, Event, SolverQuestion};
use owl_diagnostics::{SourceMap, render};
use owl_json::{EventLine, Step};
use owl_report::json::{def, goal};

use super::{Output, note, printable};

pub struct Progress<'a> {
    sources: &'a SourceMap,
    events: bool,
    /// Draws nothing unless standard error is a terminal, and is wiped when dropped.
    bar: ProgressBar,
    proving: Mutex<BTreeSet<String>>,
}

impl<'a> Progress<'a> {
    pub fn new(output: &Output, sources: &'a SourceMap) -> Self {
        let style =
            ProgressStyle::with_template("Proving [{bar:24}] {pos}/{len} {elapsed} {wide_msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        let bar = if output.events { ProgressBar::hidden() } else { ProgressBar::new(0) };
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self { sources, events: output.events, bar, proving: Mutex::default() }
    }

    pub fn show(&self, event: Event) {
        if self.events {
            return note(&owl_json::to_value(self.line_of(event)).to_string());
        }
        match event {
            Event::Def(report) => self.advance(report),
            Event::Debug(span, text) => {
                self.bar.suspend(|| {
                    note(&printable(&format!("{}: debug: {text}", self.sources.place(span))))
                });
            }
            Event::Question(question) => {
                self.bar.suspend(|| note(&printable(&self.question_line(question))))
            }
            Event::Goal(_) | Event::Diagnostic(_) => {}
        }
    }

    fn line_of(&self, event: Event) -> EventLine {
        match event {
            Event::Def(report) => EventLine::Def(def(report, self.sources)),
            Event::Goal(report) => EventLine::Goal(goal(report, self.sources)),
            Event::Diagnostic(diagnostic) => {
                EventLine::Diagnostic(render::json(diagnostic, self.sources).into())
            }
            Event::Debug(span, text) => EventLine::Debug(Step {
                span: render::span(span, self.sources),
                message: text.into(),
            }),
            Event::Question(question) => EventLine::Question(owl_json::SolverQuestion {
                span: render::span(question.span, self.sources),
                goal: question.goal.clone(),
                case: question.case.clone(),
                answer: match question.answer {
                    Answer::Unsatisfiable => owl_json::Answer::Proved,
                    Answer::Open => owl_json::Answer::Unproved,
                    Answer::OutOfBudget => owl_json::Answer::OutOfBudget,
                },
                retry: question.is_retry,
                ms: milliseconds(question.time),
            }),
        }
    }

    fn question_line(&self, question: &SolverQuestion) -> String {
        let &SolverQuestion { span, ref case, ref goal, answer, is_retry, time } = question;
        let retry = if is_retry { " on a second try" } else { "" };
        let case = case.as_ref().map_or_else(String::new, |case| format!(" ({case})"));
        format!(
            "{}: {:.1} ms, {}{retry}: {goal}{case}",
            self.sources.place(span),
            milliseconds(time),
            word(answer)
        )
    }

    fn advance(&self, report: &DefReport) {
        let mut proving = self.proving.lock().expect("a panic ends the process");
        match report.status {
            DefStatus::Waiting => self.bar.inc_length(1),
            DefStatus::Proving => drop(proving.insert(report.name.clone())),
            _ => {
                proving.remove(&report.name);
                self.bar.inc(1);
            }
        }
        self.bar.set_message(proving.iter().map(String::as_str).collect::<Vec<_>>().join(", "));
    }
}

fn word(answer: Answer) -> &'static str {
    match answer {
        Answer::Unsatisfiable => "proved",
        Answer::Open => "unproved",
        Answer::OutOfBudget => "out-of-budget",
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}
