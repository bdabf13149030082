//! The `descent-lab` command: its arguments, its work and all that it says.
//!
//! It reaches the disk and the terminal only through [`System`], so the same code runs natively, and as WebAssembly under Node.

mod arguments;
mod label;
mod landmarks;
#[cfg(not(target_arch = "wasm32"))]
mod native;
mod output;
mod pairs;
mod reporter;
mod stack;

#[cfg(not(target_arch = "wasm32"))]
pub use native::run_natively;

use arguments::{Command, Options, Request, USAGE};
use descent_lab_files::{Error, Input, is_frame, natural_order};
use output::OutputFolder;
use reporter::Reporter;
use std::io::{self, Write};

/// What the command needs of its host.
pub trait System {
    /// A file to read. It need not exist.
    fn input(&self, path: &str) -> Input;
    /// The names of the files in a folder, or `None` if the path is no folder.
    fn list(&self, path: &str) -> io::Result<Option<Vec<String>>>;
    /// The path of a file in a folder.
    fn join(&self, folder: &str, name: &str) -> String;
    /// The names in the absolute form of a path, from the root on.
    fn parts(&self, path: &str) -> Vec<String>;
    /// The same for two paths only if they lead to one file, by whatever links. A missing file has none.
    fn identity(&self, path: &str) -> Option<String>;
    /// Whether anything has this name, even a broken link.
    fn exists(&self, path: &str) -> bool;
    /// Makes a folder and its parents, unless they exist.
    fn create_folder(&self, path: &str) -> io::Result<()>;
    /// Makes a new hidden file in a folder, and gives its path. The host removes it if the command is interrupted.
    fn create_temporary(&self, folder: &str) -> io::Result<(String, Box<dyn Write>)>;
    /// Renames a file, over any that has the new name.
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;
    /// Removes a file, if it is there.
    fn remove(&self, path: &str);
    /// Writes to standard output. That a reader has left, as `head` does, is no error.
    fn print(&self, text: &str);
    /// Writes to standard error.
    fn warn(&self, text: &str);
    /// Whether standard error is a terminal.
    fn is_terminal(&self) -> bool;
}

const ALL_DONE: u8 = 0;
const SOME_FAILED: u8 = 1;
const WRONG_USE: u8 = 2;

/// Why the command stopped.
enum Stop {
    /// It was not given rightly, so nothing was done.
    Usage(String),
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

/// What the parts of one run share.
struct Job<'a, 'r> {
    system: &'a dyn System,
    options: &'a Options,
    reporter: &'a mut Reporter<'r>,
    out: OutputFolder<'a>,
}

/// Runs the command on the arguments that follow its name, and gives its exit status.
pub fn run(arguments: &[String], system: &dyn System) -> u8 {
    let outcome = arguments::read(arguments).and_then(|request| match request {
        Request::Print(text) => {
            system.print(&format!("{text}\n"));
            Ok(true)
        }
        Request::Run { command, paths, options } => {
            let mut reporter = Reporter::new(system, options.json);
            let work = match command {
                Command::Align => align,
                Command::Label => label::run,
            };
            match work(&paths, &options, system, &mut reporter) {
                Err(Stop::Usage(message)) => return Err(message),
                Err(Stop::Failed(error)) => reporter.fail(&paths[0], error),
                Ok(()) => {}
            }
            Ok(reporter.finish())
        }
    });
    match outcome {
        Ok(true) => ALL_DONE,
        Ok(false) => SOME_FAILED,
        Err(message) => {
            system.warn(&format!(
                "{}\n\n{USAGE}\n\nRun \"descent-lab --help\" for the options.\n",
                reporter::printable(&message)
            ));
            WRONG_USE
        }
    }
}

fn align(
    paths: &[String],
    options: &Options,
    system: &dyn System,
    reporter: &mut Reporter,
) -> Result<(), Stop> {
    let folders = paths.iter().map(|path| images_in(path, system)).collect::<Result<Vec<_>, _>>()?;
    if paths.len() > 1 && folders[0].is_some() {
        return Err(Stop::Usage(format!("The fixed image must be a file, and {} is a folder.", paths[0])));
    }
    let files: Vec<String> = folders
        .into_iter()
        .zip(paths)
        .flat_map(|(files, path)| files.unwrap_or(vec![path.clone()]))
        .collect();
    let out = OutputFolder::open(system, options, &files)?;
    let mut job = Job { system, options, reporter, out };
    if paths.len() == 1 {
        stack::align(&paths[0], &files, &mut job)
    } else {
        pairs::align(&files[0], &files[1..], &mut job)
    }
}

/// The images in a folder, in the order of their names. There is no list if the path is no folder.
fn images_in(path: &str, system: &dyn System) -> Result<Option<Vec<String>>, Error> {
    let Some(mut names) = system.list(path).map_err(Error::Io)? else { return Ok(None) };
    names.sort_by(|one, other| natural_order(one, other));
    let files: Vec<String> = names
        .iter()
        .map(|name| system.join(path, name))
        .filter(|file| is_frame(&system.input(file)))
        .collect();
    if files.is_empty() {
        Err(Error::refused(format!("The folder {path} holds no images.")))
    } else {
        Ok(Some(files))
    }
}
