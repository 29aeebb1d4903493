//! Changes to a document, as data.

use super::{Map, Value, split_pointer};

#[derive(Debug, Clone, PartialEq)]
pub enum Patch {
    /// Writes a value, making the objects above it as needed.
    Set(String, Value),
    Remove(String),
    /// Gives a member another name, in the same place.
    Rename(String, String),
}

impl Patch {
    /// Sets a value, or with null removes it.
    pub fn put(pointer: String, value: Value) -> Self {
        if value.is_null() { Self::Remove(pointer) } else { Self::Set(pointer, value) }
    }

    /// A patch whose place has gone does nothing.
    pub fn apply(&self, document: &mut Value) {
        match self {
            Self::Set(pointer, value) => {
                if let Some(place) = split_pointer(pointer).try_fold(document, step_into) {
                    *place = value.clone();
                }
            }
            Self::Remove(pointer) => match parent(document, pointer) {
                Some((Value::Object(members), name)) => _ = members.shift_remove(&name),
                Some((Value::Array(items), index)) => {
                    if let Some(index) = index.parse().ok().filter(|index| *index < items.len()) {
                        items.remove(index);
                    }
                }
                _ => {}
            },
            Self::Rename(pointer, to) => {
                if let Some((Value::Object(members), from)) = parent(document, pointer)
                    && let Some(index) = members.keys().position(|key| *key == from)
                    && let Some(value) = members.shift_remove(&from)
                {
                    members.shift_remove(to);
                    members.shift_insert(index.min(members.len()), to.clone(), value);
                }
            }
        }
    }
}

fn step_into(value: &mut Value, step: String) -> Option<&mut Value> {
    if value.is_null() {
        *value = Value::Object(Map::new());
    }
    match value {
        Value::Object(members) => Some(members.entry(step).or_insert(Value::Null)),
        Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
        _ => None,
    }
}

fn parent<'a>(document: &'a mut Value, pointer: &str) -> Option<(&'a mut Value, String)> {
    let (parent, _) = pointer.rsplit_once('/')?;
    Some((document.pointer_mut(parent)?, split_pointer(&pointer[parent.len()..]).next()?))
}

/// Adds `extra` to `base`: objects merge, lists gain the items they lack, other values are replaced.
pub fn merge(base: &mut Value, extra: &Value) {
    match (base, extra) {
        (Value::Object(base), Value::Object(extra)) => {
            for (key, value) in extra {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(base), Value::Array(extra)) => {
            let known: std::collections::HashSet<String> = base.iter().map(Value::to_string).collect();
            base.extend(extra.iter().filter(|item| !known.contains(&item.to_string())).cloned());
        }
        (base, extra) => *base = extra.clone(),
    }
}
