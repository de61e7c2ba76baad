//! Putting loom's entries into a user's settings, and taking them out. All else stays, comments included.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table};

/// Every hook command of loom's has this.
pub(super) const COMMAND: &str = "loom harness";
const MARKS: [&str; 2] = ["<!-- loom: start -->", "<!-- loom: end -->"];

pub(super) type Keys = Vec<&'static str>;

pub(super) enum Entry {
    /// A value, or an object to which the user may add keys.
    Key(Keys, Value),
    /// One item of a list.
    Item(Keys, Value),
    /// loom's hooks in the list of one event.
    Hooks(Keys, Vec<Value>),
    /// A key that the format needs. It goes only if nothing else is left.
    Needed(&'static str, Value),
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(it) => (*it).into(),
        Value::Number(it) => CstInputValue::Number(it.to_string()),
        Value::String(it) => it.into(),
        Value::Array(all) => CstInputValue::Array(all.iter().map(input).collect()),
        Value::Object(keys) => {
            CstInputValue::Object(keys.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}

fn is_looms(hook: &Value) -> bool {
    match hook["hooks"].as_array() {
        Some(inner) => !inner.is_empty() && inner.iter().all(is_looms),
        None => hook["command"].as_str().is_some_and(|it| it.starts_with(COMMAND)),
    }
}

fn value_of(node: &CstNode) -> Value {
    node.to_serde_value().unwrap_or_default()
}

fn add_json(top: &CstObject, entry: &Entry) -> Option<()> {
    let within = |keys: &[&str]| {
        keys.iter().try_fold(top.clone(), |object, key| object.object_value_or_create(key))
    };
    let set = |object: &CstObject, key: &str, value: &Value| match object.get(key) {
        Some(old) if old.value().is_some_and(|it| value_of(&it) == *value) => {}
        Some(old) => old.set_value(input(value)),
        None => _ = object.append(key, input(value)),
    };
    let list = |keys: &[&str]| within(keys.split_last()?.1)?.array_value_or_create(keys.last()?);
    match entry {
        Entry::Key(keys, Value::Object(own)) => {
            let object = within(keys)?;
            own.iter().for_each(|(key, value)| set(&object, key, value));
        }
        Entry::Key(keys, value) => set(&within(keys.split_last()?.1)?, keys.last()?, value),
        Entry::Item(keys, item) => {
            let list = list(keys)?;
            if !list.elements().iter().any(|it| value_of(it) == *item) {
                list.append(input(item));
            }
        }
        Entry::Hooks(keys, hooks) => {
            let list = list(keys)?;
            let old =
                Vec::from_iter(list.elements().into_iter().filter(|it| is_looms(&value_of(it))));
            if !old.iter().map(value_of).eq(hooks.iter().cloned()) {
                old.into_iter().for_each(CstNode::remove);
                hooks.iter().for_each(|it| _ = list.append(input(it)));
            }
        }
        Entry::Needed(key, value) if top.get(key).is_none() => set(top, key, value),
        Entry::Needed(..) => {}
    }
    Some(())
}

/// Whether anything went. What that leaves empty goes too.
fn remove_json(object: &CstObject, keys: &[&str], entry: &Entry) -> bool {
    let Some(property) = keys.first().and_then(|key| object.get(key)) else { return false };
    let has_gone = match (entry, property.value()) {
        (_, Some(inner)) if keys.len() > 1 => {
            inner.as_object().is_some_and(|it| remove_json(&it, &keys[1..], entry))
        }
        (Entry::Item(..) | Entry::Hooks(..), Some(list)) => {
            let is_own = |it: &CstNode| {
                if let Entry::Item(_, item) = entry {
                    value_of(it) == *item
                } else {
                    is_looms(&value_of(it))
                }
            };
            let own = list
                .as_array()
                .map(|it| it.elements())
                .unwrap_or_default()
                .into_iter()
                .filter(is_own);
            Vec::from_iter(own).into_iter().map(CstNode::remove).count() > 0
        }
        _ => {
            property.remove();
            return true;
        }
    };
    if has_gone
        && property.value().is_some_and(|it| it.children_exclude_trivia_and_tokens().is_empty())
    {
        property.remove();
    }
    has_gone
}

impl Entry {
    fn keys(&self) -> &[&'static str] {
        match self {
            Self::Key(keys, _) | Self::Item(keys, _) | Self::Hooks(keys, _) => keys,
            Self::Needed(key, _) => std::slice::from_ref(key),
        }
    }

    fn misfit(&self) -> String {
        format!("`{}` is not of the kind that the harness documents", self.keys().join("."))
    }
}

/// The error says what is wrong with the text. A text that has nothing left is empty.
pub(super) fn json(text: &str, entries: &[Entry], removes: bool) -> Result<String, String> {
    let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(|it| it.to_string())?;
    let top = root.object_value_or_create().ok_or("it is not a JSON object")?;
    if !removes {
        entries.iter().try_for_each(|it| add_json(&top, it).ok_or_else(|| it.misfit()))?;
        return Ok(root.to_string());
    }
    let (needed, own): (Vec<_>, Vec<_>) =
        entries.iter().partition(|it| matches!(it, Entry::Needed(..)));
    if own.iter().filter(|it| remove_json(&top, it.keys(), it)).count() == 0 {
        return Ok(text.to_owned());
    }
    let is_needed = |name: String| needed.iter().any(|it| it.keys() == [&*name]);
    let is_bare = top.properties().iter().all(|it| it.decoded_name().is_some_and(is_needed));
    let left = root.to_string();
    Ok(if is_bare && !left.contains('/') { String::new() } else { left })
}

fn toml_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(all) => Array::from_iter(all.iter().map(toml_value)).into(),
        other => other.as_str().unwrap_or_default().into(),
    }
}

fn add_toml(top: &mut Item, entry: &Entry) -> Option<()> {
    let section = || {
        let mut table = Table::new();
        table.set_implicit(true);
        Item::Table(table)
    };
    let (last, outer) = entry.keys().split_last()?;
    let within = |item: &'_ mut Item, key: &str| {
        let made = if item.is_inline_table() {
            Item::Value(toml_edit::InlineTable::new().into())
        } else {
            section()
        };
        item.as_table_like_mut().map(|it| _ = it.entry(key).or_insert(made))
    };
    let item = outer.iter().try_fold(top, |item, key| within(item, key).and(item.get_mut(key)))?;
    match entry {
        Entry::Key(_, Value::Object(own)) => {
            within(item, last)?;
            let table = item.get_mut(last)?.as_table_like_mut()?;
            let plain = |it: &toml_edit::Value| {
                it.to_string().replace(|c: char| c.is_whitespace() || "'\"".contains(c), "")
            };
            for (key, value) in own {
                if table.get(key).and_then(Item::as_value).map(plain)
                    != Some(plain(&toml_value(value)))
                {
                    table.insert(key, Item::Value(toml_value(value)));
                }
            }
        }
        Entry::Item(_, own) => {
            let list = item
                .as_table_like_mut()?
                .entry(last)
                .or_insert(Array::new().into())
                .as_array_mut()?;
            if list.iter().all(|it| it.as_str() != own.as_str()) {
                list.push(toml_value(own));
            }
        }
        _ => return None,
    }
    Some(())
}

fn remove_toml(item: &mut Item, keys: &[&str], entry: &Entry) -> Option<()> {
    let (table, (key, rest)) = (item.as_table_like_mut()?, keys.split_first()?);
    let inner = table.get_mut(key)?;
    let is_empty = match entry {
        _ if !rest.is_empty() => {
            remove_toml(inner, rest, entry).and(inner.as_table_like())?.is_empty()
        }
        Entry::Item(_, own) => {
            let list = inner.as_array_mut()?;
            list.remove(
                Vec::from_iter(list.iter()).iter().position(|it| it.as_str() == own.as_str())?,
            );
            list.is_empty()
        }
        _ => true,
    };
    is_empty.then(|| table.remove(key));
    Some(())
}

pub(super) fn toml(text: &str, entries: &[Entry], removes: bool) -> Result<String, String> {
    let mut document: DocumentMut = text.parse().map_err(|it: toml_edit::TomlError| {
        format!(
            "line {}: {}",
            text[..it.span().map_or(0, |it| it.start)].matches('\n').count() + 1,
            it.message()
        )
    })?;
    for entry in entries {
        match removes {
            true => _ = remove_toml(document.as_item_mut(), entry.keys(), entry),
            false => add_toml(document.as_item_mut(), entry).ok_or_else(|| entry.misfit())?,
        }
    }
    Ok(document.to_string())
}

/// A Markdown text with loom's paragraph between its marks, or without that.
pub(super) fn markdown(text: &str, paragraph: &str, removes: bool) -> Result<String, String> {
    let block = format!("{}\n{paragraph}{}\n", MARKS[0], MARKS[1]);
    let Some((before, rest)) = text.split_once(MARKS[0]) else {
        return Ok(match text {
            _ if removes => text.to_owned(),
            "" => block,
            _ => format!("{text}\n{block}"),
        });
    };
    let after =
        rest.split_once(MARKS[1]).ok_or(format!("it has `{}` and no `{}`", MARKS[0], MARKS[1]))?.1;
    let after = after.strip_prefix('\n').unwrap_or(after);
    Ok(if removes {
        [before.strip_suffix('\n').unwrap_or(before), after].concat()
    } else {
        [before, &block, after].concat()
    })
}
