//! An [`Error`] as JavaScript catches it. Only the crate of a type may convert it, so this is not with the bindings.

use crate::Error;
use js_sys::Reflect;
use wasm_bindgen::JsValue;

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        let thrown = Self::from(js_sys::Error::new(&message));
        let details = match error {
            Error::Setting(setting) => vec![
                ("plainMessage", setting.plain_message),
                ("path", setting.path),
                ("label", setting.label.into()),
            ],
            Error::Invalid { key, .. } => vec![("plainMessage", message), ("path", key)],
            Error::Refused(reason) => vec![("plainMessage", reason)],
        };
        for (key, text) in details {
            Reflect::set(&thrown, &key.into(), &text.into()).expect("a new error takes any property");
        }
        thrown
    }
}
