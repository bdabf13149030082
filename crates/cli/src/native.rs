//! The command as a native program, on the real disk and terminal.

use crate::{SOME_FAILED, System, run};
use descent_lab_files::Input;
use signal_hook::consts::signal;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Component, Path};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Ctrl-C, a request to end, and the closing of the terminal.
const SIGNALS: &[i32] = &[
    signal::SIGINT,
    signal::SIGTERM,
    #[cfg(unix)]
    signal::SIGHUP,
];
/// The time between two looks for a signal.
const POLL: Duration = Duration::from_millis(20);
/// A shell gives a program that a signal ended this status, plus the signal's number.
const SIGNALLED: usize = 128;

/// Runs the command on the arguments that follow its name, and gives its exit status.
///
/// It is to be the whole work of a process: on a signal it removes any half-written file, and ends the process.
pub fn run_natively(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = Vec::from_iter(arguments.into_iter().map(|word| word.to_string_lossy().into_owned()));
    let (system, caught) = (&Native::default(), Arc::new(AtomicUsize::new(0)));
    for &number in SIGNALS {
        signal_hook::flag::register_usize(number, caught.clone(), number as usize)
            .expect("a program may handle these signals");
    }
    let (running, ended) = channel::<()>();
    let status = std::thread::scope(|scope| {
        // The work does not pause, so another thread watches for signals.
        scope.spawn(move || {
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                if let number @ 1.. = caught.load(Relaxed) {
                    system.abandon((SIGNALLED + number) as i32);
                }
            }
        });
        let _running = running;
        run(&arguments, system)
    });
    if system.has_lost_output.load(Relaxed) { status.max(SOME_FAILED) } else { status }
}

#[derive(Default)]
struct Native {
    /// Every temporary file that was made.
    temporaries: Mutex<Vec<String>>,
    has_lost_output: AtomicBool,
}

impl Native {
    fn temporaries(&self) -> MutexGuard<'_, Vec<String>> {
        self.temporaries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the process. The list stays locked until then, so that no further file is begun.
    fn abandon(&self, status: i32) -> ! {
        let temporaries = self.temporaries();
        temporaries.iter().for_each(|path| self.remove(path));
        std::process::exit(status)
    }

    fn write(&self, mut stream: impl Write, text: &str) {
        let written = stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
        if written.is_err_and(|error| error.kind() != ErrorKind::BrokenPipe) {
            self.has_lost_output.store(true, Relaxed);
        }
    }
}

/// The system's own errors do not say which file they are about.
fn failure<'a>(action: &'a str, path: &'a str) -> impl Fn(io::Error) -> io::Error + 'a {
    move |error| io::Error::new(error.kind(), format!("Cannot {action} {path}: {error}"))
}

impl System for Native {
    fn input(&self, path: &str) -> Input {
        Input::path(path)
    }

    fn list(&self, path: &str) -> io::Result<Option<Vec<String>>> {
        if !Path::new(path).is_dir() {
            return Ok(None);
        }
        let entries = fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        // To open a pipe would be to wait for ever. A broken link counts, so that it is reported.
        let is_file = |entry: &fs::DirEntry| fs::metadata(entry.path()).map_or(true, |found| found.is_file());
        let files = entries.map_err(failure("list", path))?.into_iter().filter(is_file);
        Ok(Some(files.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()))
    }

    fn join(&self, folder: &str, name: &str) -> String {
        let path = Path::new(folder).join(name);
        let parts = path.components().filter(|part| *part != Component::CurDir);
        std::path::PathBuf::from_iter(parts).to_string_lossy().into_owned()
    }

    fn parts(&self, path: &str) -> Vec<String> {
        let mut parts = Vec::new();
        for part in std::path::absolute(path).unwrap_or_default().components() {
            match part {
                Component::Normal(name) => parts.push(name.to_string_lossy().into_owned()),
                Component::ParentDir => drop(parts.pop()),
                _ => {}
            }
        }
        parts
    }

    fn identity(&self, path: &str) -> Option<String> {
        file_id::get_file_id(path).ok().map(|identity| format!("{identity:?}"))
    }

    fn exists(&self, path: &str) -> bool {
        fs::symlink_metadata(path).is_ok()
    }

    fn create_folder(&self, path: &str) -> io::Result<()> {
        fs::create_dir_all(path).map_err(failure("make the folder", path))
    }

    fn create_temporary(&self, folder: &str) -> io::Result<(String, Box<dyn Write>)> {
        let mut temporaries = self.temporaries();
        let name = format!(".descent-lab-{:016x}.partial", getrandom::u64().map_err(io::Error::other)?);
        let path = self.join(folder, &name);
        let file = File::create_new(&path).map_err(failure("write in", folder))?;
        temporaries.push(path.clone());
        Ok((path, Box::new(file)))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(from, to).map_err(failure("write", to))
    }

    fn remove(&self, path: &str) {
        let _ = fs::remove_file(path);
    }

    fn print(&self, text: &str) {
        self.write(io::stdout(), text);
    }

    fn warn(&self, text: &str) {
        self.write(io::stderr(), text);
    }

    fn is_terminal(&self) -> bool {
        io::stderr().is_terminal()
    }
}
