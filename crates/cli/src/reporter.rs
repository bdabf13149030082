//! What the command tells: results on standard output, and troubles and progress on standard error.

use crate::System;
use descent_lab_files::FrameReport;
use descent_lab_imaging::align::AlignmentReport;
use serde_json::{Value, json};
use std::fmt::Display;

const BAR_WIDTH: usize = 30;
/// No more frames than this are named in a message.
const MOST_LISTED: usize = 20;
pub const LABELLED: &str = "labelled";
const ALIGNED: &str = "aligned";

pub struct Reporter<'a> {
    system: &'a dyn System,
    as_json: bool,
    /// What came of each input.
    entries: Vec<Value>,
    bar: String,
}

impl<'a> Reporter<'a> {
    pub fn new(system: &'a dyn System, as_json: bool) -> Self {
        Self { system, as_json, entries: Vec::new(), bar: String::new() }
    }

    /// Shows a bar for a share from 0 to 1, if a terminal is there to show it.
    pub fn progress(&mut self, words: &str, done: f64) {
        let filled = "#".repeat((done * BAR_WIDTH as f64).round() as usize);
        self.show_bar(format!("{words} [{filled:-<BAR_WIDTH$}] {:.0}%", 100.0 * done));
    }

    /// Tells what came of an input. `entry` is an object with its `status`, and any further results.
    pub fn add(&mut self, input: &str, message: &str, outputs: &[String], mut entry: Value) {
        if !is_done(&entry) {
            self.warn(&format!("{input}: {message}"));
        } else if !self.as_json {
            self.show_bar(String::new());
            self.system
                .print(&(printable(&format!("{input}: {message} Wrote {}", outputs.join(", "))) + "\n"));
        }
        (entry["input"], entry["message"], entry["outputs"]) = (json!(input), json!(message), json!(outputs));
        self.entries.push(entry);
    }

    /// Tells what came of the frames of an input.
    pub fn add_frames(&mut self, input: &str, reports: &[FrameReport], outputs: &[String]) {
        let flagged: Vec<String> = reports
            .iter()
            .filter(|report| report.alignment.transform().is_none())
            .map(|report| report.frame.to_string())
            .collect();
        let mut message = format!("Aligned {} of {} frames.", reports.len() - flagged.len(), reports.len());
        if !flagged.is_empty() {
            let (listed, more) = flagged.split_at(flagged.len().min(MOST_LISTED));
            let more = if more.is_empty() { "" } else { " and more" };
            message += &format!(" Not aligned: {}{more}. Wrote {}", listed.join(", "), outputs.join(", "));
        }
        let status = if flagged.is_empty() { ALIGNED } else { "no-match" };
        self.add(
            input,
            &message,
            outputs,
            json!({ "status": status, "frames": Vec::from_iter(reports.iter().map(brief)) }),
        );
    }

    pub fn fail(&mut self, input: &str, error: impl Display) {
        self.add(input, &error.to_string(), &[], json!({ "status": "error" }));
    }

    pub fn warn(&mut self, message: &str) {
        self.show_bar(String::new());
        self.system.warn(&(printable(message) + "\n"));
    }

    /// Ends the report, and says whether all went well.
    pub fn finish(mut self) -> bool {
        self.show_bar(String::new());
        if self.as_json {
            self.system.print(&format!("{:#}\n", json!(self.entries)));
        }
        self.entries.iter().all(is_done)
    }

    fn show_bar(&mut self, bar: String) {
        if bar != self.bar && self.system.is_terminal() {
            self.system.warn(&format!("\r\x1b[K{bar}"));
        }
        self.bar = bar;
    }
}

fn is_done(entry: &Value) -> bool {
    entry["status"] == ALIGNED || entry["status"] == LABELLED
}

/// The main part of a frame's result.
pub fn brief(report: &FrameReport) -> Value {
    let AlignmentReport { status, reason, confidence, model, matrix, motion, .. } =
        AlignmentReport::new(&report.alignment, report.plan.motion.size);
    json!({ "status": status, "reason": reason, "confidence": confidence, "model": model, "matrix": matrix, "motion": motion, "shiftZ": report.plan.motion.slice_shift })
}

/// A file's name may hold characters that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "?")
}
