//! The command's results on the disk. It never replaces an input, and a file appears only once it is whole.

use crate::System;
use crate::arguments::Options;
use descent_lab_files::{Error, Result, Sink, stem_of};
use std::collections::{HashMap, HashSet};
use std::io::{BufWriter, Write};

pub struct OutputFolder<'a> {
    system: &'a dyn System,
    options: &'a Options,
    /// The identity of each input.
    inputs: HashSet<String>,
}

/// A whole file that has no name yet. It is removed unless it is kept.
pub struct Draft<'a> {
    system: &'a dyn System,
    path: String,
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        self.system.remove(&self.path);
    }
}

impl<'a> OutputFolder<'a> {
    pub fn open(system: &'a dyn System, options: &'a Options, inputs: &[String]) -> Result<Self> {
        system.create_folder(&options.out).map_err(Error::Io)?;
        Ok(Self {
            system,
            options,
            inputs: inputs.iter().chain(&options.mask).filter_map(|path| system.identity(path)).collect(),
        })
    }

    /// Fails unless a file of this name may be written.
    pub fn check(&self, name: &str) -> Result<()> {
        let path = self.system.join(&self.options.out, name);
        if self.system.identity(&path).is_some_and(|identity| self.inputs.contains(&identity)) {
            return Err(Error::refused(format!("{path} is an input, so it is not replaced.")));
        }
        if !self.options.overwrite && self.system.exists(&path) {
            return Err(Error::refused(format!("{path} exists already. Give --overwrite to replace it.")));
        }
        Ok(())
    }

    /// Has `write` make a file, and also gives what that returns.
    pub fn draft<T>(&self, write: impl FnOnce(&mut dyn Sink) -> Result<T>) -> Result<(Draft<'a>, T)> {
        let (path, file) = self.system.create_temporary(&self.options.out).map_err(Error::Io)?;
        let (draft, mut file) = (Draft { system: self.system, path }, BufWriter::new(file));
        let made = write(&mut file)?;
        file.flush().map_err(Error::Io)?;
        Ok((draft, made))
    }

    pub fn draft_text(&self, text: &str) -> Result<Draft<'a>> {
        Ok(self.draft(|sink| sink.write_all(text.as_bytes()).map_err(Error::Io))?.0)
    }

    /// Gives the drafts their names, if all of those may be written, and gives their paths.
    pub fn keep(&self, drafts: impl IntoIterator<Item = (Draft<'a>, String)>) -> Result<Vec<String>> {
        let drafts: Vec<_> = drafts.into_iter().collect();
        drafts.iter().try_for_each(|(_, name)| self.check(name))?;
        let rename = |(draft, name): &(Draft, String)| {
            let path = self.system.join(&self.options.out, name);
            self.system.rename(&draft.path, &path).map_err(Error::Io).and(Ok(path))
        };
        drafts.iter().map(rename).collect()
    }
}

/// A stem for the outputs of each input, given as the parts of its absolute path.
///
/// Inputs with one stem are told apart by the folders in which they differ, then by their endings, and last by a
/// number. Case does not tell them apart, since some disks ignore it.
pub fn stems(inputs: &[Vec<String>]) -> Vec<String> {
    fn name_of(parts: &[String]) -> &str {
        parts.last().map_or("", String::as_str)
    }
    let mut namesakes: HashMap<String, Vec<&[String]>> = HashMap::new();
    inputs
        .iter()
        .for_each(|parts| namesakes.entry(stem_of(name_of(parts)).to_lowercase()).or_default().push(parts));
    let mut taken = HashSet::new();
    let stem_for = |parts: &Vec<String>| {
        let (name, folders) = (name_of(parts), &parts[..parts.len().saturating_sub(1)]);
        let alike = &namesakes[&stem_of(name).to_lowercase()];
        let differs = |at: &usize| {
            alike.iter().any(|other| {
                other.len() < parts.len() - at || other[other.len() - (parts.len() - at)] != parts[*at]
            })
        };
        let mut words: Vec<&str> =
            (0..folders.len()).rfind(differs).map(|at| folders[at].as_str()).into_iter().collect();
        words.push(stem_of(name));
        let has_neighbour = alike
            .iter()
            .any(|other| other.starts_with(folders) && other.len() == parts.len() && name_of(other) != name);
        words.extend(name.rsplit_once('.').map(|(_, ending)| ending).filter(|_| has_neighbour));
        let stem = words.join("-");
        let numbered = (2..).map(|copy| format!("{stem}-{copy}"));
        [stem.clone()]
            .into_iter()
            .chain(numbered)
            .find(|stem| taken.insert(stem.to_lowercase()))
            .unwrap_or_default()
    };
    inputs.iter().map(stem_for).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn inputs_with_one_name_are_told_apart() {
        let stems = |paths: &[&str]| {
            super::stems(&Vec::from_iter(
                paths.iter().map(|path| path.split('/').map(String::from).collect()),
            ))
        };
        assert_eq!(stems(&["x/a/img.png", "x/b/img.png", "x/b/other.ome.tif"]), ["a-img", "b-img", "other"]);
        assert_eq!(stems(&["day1/raw/img.png", "day2/raw/img.png"]), ["day1-img", "day2-img"]);
        assert_eq!(stems(&["x/a.png", "x/a.jpg"]), ["a-png", "a-jpg"]);
        assert_eq!(stems(&["x/a.png", "x/a.png"]), ["a", "a-2"]);
    }
}
