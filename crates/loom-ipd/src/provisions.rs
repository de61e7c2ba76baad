//! Envelope fields and bindings that are given beside a signal, as flags. They win over the signal's own.

use crate::envelope::{Answer, Answers, FIELDS, Shape};
use crate::stream::Binding;

#[derive(Clone, Debug, Default)]
pub struct Provisions {
    /// Each field by name, with its text or the items of its list. No items is no answer.
    pub fields: Vec<(&'static str, Vec<String>)>,
    pub binding: Binding,
}

impl Provisions {
    pub(crate) fn has_fields(&self) -> bool {
        self.fields.iter().any(|it| !it.1.is_empty())
    }

    /// For the fingerprint.
    pub(crate) fn spelled(&self) -> Option<String> {
        (self.has_fields() || self.binding != Binding::default()).then(|| format!("{self:?}"))
    }

    pub(crate) fn answer(&self, answers: &mut Answers) {
        for (field, answer) in FIELDS.iter().zip(answers) {
            let Some((_, given)) =
                self.fields.iter().find(|it| it.0 == field.name && !it.1.is_empty())
            else {
                continue;
            };
            let items = Vec::from_iter(given.iter().map(|it| it.trim().to_owned()));
            *answer = match field.shape {
                Shape::List => (None, Answer::List(items)),
                _ if items == ["null"] => (None, Answer::Null),
                _ => (None, Answer::Text(items.concat())),
            };
        }
    }

    pub(crate) fn bind(&self, own: &mut Binding) {
        let Binding { key, decimal, time_key, date_order } = self.binding.clone();
        (own.key, own.decimal) = (key.or(own.key.take()), decimal.or(own.decimal));
        (own.time_key, own.date_order) =
            (time_key.or(own.time_key.take()), date_order.or(own.date_order));
    }
}

/// The flag that gives a field.
pub(crate) fn flag(field: &str) -> String {
    match field {
        "invariants" | "modifiers" => format!("--{}", field.trim_end_matches('s')),
        _ => format!("--{}", field.replace('_', "-")),
    }
}
