//! A value together with its JSON Pointer.

use super::{Value, same_name};

pub fn child_pointer(parent: &str, name: &str) -> String {
    match name.contains(['~', '/']) {
        true => [parent, "/", &name.replace('~', "~0").replace('/', "~1")].concat(),
        false => [parent, "/", name].concat(),
    }
}

pub fn split_pointer(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"))
}

/// A place in a document. A place that does not exist holds null.
#[derive(Debug, Clone)]
pub struct Node<'a> {
    pub value: &'a Value,
    pub pointer: String,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, pointer: String::new() }
    }

    /// The member `name`, under that spelling or any that [`same_name`] accepts.
    pub fn get(&self, name: &str) -> Self {
        let exact = self.value.as_object().and_then(|members| members.get_key_value(name));
        match exact.or_else(|| super::members(self.value).find(|(key, _)| same_name(key, name))) {
            Some((key, value)) => Self { value, pointer: child_pointer(&self.pointer, key) },
            None => Self { value: &Value::Null, pointer: child_pointer(&self.pointer, name) },
        }
    }

    pub fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        let parent = self.pointer.clone();
        let items = super::items(self.value).iter().enumerate();
        items.map(move |(index, value)| Self { value, pointer: format!("{parent}/{index}") })
    }

    pub fn members(&self) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let parent = self.pointer.clone();
        super::members(self.value)
            .map(move |(key, value)| (key.as_str(), Self { value, pointer: child_pointer(&parent, key) }))
    }

    pub fn exists(&self) -> bool {
        !self.value.is_null()
    }

    pub fn text(&self) -> &'a str {
        super::string(self.value)
    }

    /// Visits everything below this place, parents first, with its pointer and its member name
    /// (empty for a list item). Returning false skips what is below a value.
    pub fn walk(&self, visit: &mut impl FnMut(&str, &'a str, &'a Value) -> bool) {
        walk(self.value, &mut self.pointer.clone(), visit);
    }
}

fn walk<'a>(
    value: &'a Value,
    pointer: &mut String,
    visit: &mut impl FnMut(&str, &'a str, &'a Value) -> bool,
) {
    use std::fmt::Write;
    let parent = pointer.len();
    let items = super::items(value).iter().map(|item| ("", item));
    let members = super::members(value).map(|(key, member)| (key.as_str(), member));
    for (index, (key, child)) in items.chain(members).enumerate() {
        if value.is_array() {
            _ = write!(pointer, "/{index}");
        } else {
            pointer.push_str(&child_pointer("", key));
        }
        if visit(pointer, key, child) {
            walk(child, pointer, visit);
        }
        pointer.truncate(parent);
    }
}
