//! The command, on the disk and the terminal that Node gives it.

use super::convert::{Js, member};
use super::host::{HostFile, Writing, io_error};
use descent_lab_cli::System;
use descent_lab_files::Input;
use std::io::{self, Write};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** What the command needs of Node. `System` in crates/cli says what each does. */
export interface NodeSystem {
    input(path: string): HostFile;
    list(path: string): string[] | undefined;
    join(folder: string, name: string): string;
    parts(path: string): string[];
    identity(path: string): string | undefined;
    exists(path: string): boolean;
    createFolder(path: string): void;
    createTemporary(folder: string): Sink & { path: string };
    rename(from: string, to: string): void;
    remove(path: string): void;
    print(text: string): void;
    warn(text: string): void;
    isTerminal: boolean;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "NodeSystem")]
    pub type NodeSystem;
    #[wasm_bindgen(method)]
    fn input(node: &NodeSystem, path: &str) -> HostFile;
    #[wasm_bindgen(method, catch)]
    fn list(node: &NodeSystem, path: &str) -> Js<Option<Vec<String>>>;
    #[wasm_bindgen(method)]
    fn join(node: &NodeSystem, folder: &str, name: &str) -> String;
    #[wasm_bindgen(method)]
    fn parts(node: &NodeSystem, path: &str) -> Vec<String>;
    #[wasm_bindgen(method, catch)]
    fn identity(node: &NodeSystem, path: &str) -> Js<Option<String>>;
    #[wasm_bindgen(method, catch)]
    fn exists(node: &NodeSystem, path: &str) -> Js<bool>;
    #[wasm_bindgen(method, catch, js_name = createFolder)]
    fn create_folder(node: &NodeSystem, path: &str) -> Js<()>;
    #[wasm_bindgen(method, catch, js_name = createTemporary)]
    fn create_temporary(node: &NodeSystem, folder: &str) -> Js<JsValue>;
    #[wasm_bindgen(method, catch)]
    fn rename(node: &NodeSystem, from: &str, to: &str) -> Js<()>;
    #[wasm_bindgen(method, catch)]
    fn remove(node: &NodeSystem, path: &str) -> Js<()>;
    #[wasm_bindgen(method)]
    fn print(node: &NodeSystem, text: &str);
    #[wasm_bindgen(method)]
    fn warn(node: &NodeSystem, text: &str);
}

struct Node<'a>(&'a NodeSystem);

impl System for Node<'_> {
    fn input(&self, path: &str) -> Input {
        self.0.input(path).to_input()
    }

    fn list(&self, path: &str) -> io::Result<Option<Vec<String>>> {
        self.0.list(path).map_err(io_error)
    }

    fn join(&self, folder: &str, name: &str) -> String {
        self.0.join(folder, name)
    }

    fn parts(&self, path: &str) -> Vec<String> {
        self.0.parts(path)
    }

    fn identity(&self, path: &str) -> Option<String> {
        self.0.identity(path).unwrap_or_default()
    }

    fn exists(&self, path: &str) -> bool {
        self.0.exists(path).unwrap_or_default()
    }

    fn create_folder(&self, path: &str) -> io::Result<()> {
        self.0.create_folder(path).map_err(io_error)
    }

    fn create_temporary(&self, folder: &str) -> io::Result<(String, Box<dyn Write>)> {
        let sink = self.0.create_temporary(folder).map_err(io_error)?;
        Ok((member(&sink, "path").as_string().unwrap_or_default(), Box::new(Writing(sink.unchecked_into()))))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.0.rename(from, to).map_err(io_error)
    }

    fn remove(&self, path: &str) {
        let _ = self.0.remove(path);
    }

    fn print(&self, text: &str) {
        self.0.print(text);
    }

    fn warn(&self, text: &str) {
        self.0.warn(text);
    }

    fn is_terminal(&self) -> bool {
        member(self.0, "isTerminal").is_truthy()
    }
}

/// Runs the command, and gives its exit status.
#[wasm_bindgen(js_name = runCommand)]
pub fn run_command(words: Vec<String>, node: &NodeSystem) -> u8 {
    descent_lab_cli::run(&words, &Node(node))
}
