//! What a signal says to each of the twelve probe fields.

use serde_json::Value;

use super::form::{Form, Node};
use crate::envelope::{ABSENT, Answer, Answers, FIELDS, Field, Shape, field_names};

/// The answers in a group that holds nothing but an envelope.
pub(super) fn from_group(form: &mut Form<'_>, mut group: Node) -> Answers {
    let nodes = field_names().map(|name| group.take(name));
    form.close_loosely(&group, &field_names());
    from_nodes(form, nodes)
}

pub(super) fn from_nodes(form: &mut Form<'_>, mut nodes: [Option<Node>; 12]) -> Answers {
    std::array::from_fn(|index| match nodes[index].take() {
        Some(node) => (form.source.line_of(&node.path), answer(form, &FIELDS[index], node)),
        None => (None, ABSENT),
    })
}

fn answer(form: &mut Form<'_>, field: &Field, node: Node) -> Answer {
    match (&node.value, field.shape) {
        (Value::Null, _) if form.source.is_blank(&node.path) => Answer::Text(String::new()),
        (Value::Null, _) => Answer::Null,
        (Value::Array(_), Shape::List) => {
            let items = node.into_items();
            let given = items.iter().filter(|item| !item.value.is_null());
            Answer::List(given.filter_map(|item| form.text(item)).collect())
        }
        _ => form.text(&node).map_or(ABSENT, Answer::Text),
    }
}
