//! The shapes that the schema of frontmatter gives to values. loom itself forgives more.

use std::collections::BTreeMap;

use schemars::JsonSchema;

#[derive(JsonSchema)]
#[schemars(inline, untagged)]
pub enum OneOrMore<T> {
    One(T),
    More(Vec<T>),
}

#[derive(JsonSchema)]
#[schemars(rename = "texts")]
pub struct Texts(pub OneOrMore<String>);

#[derive(JsonSchema)]
#[schemars(inline, extend("minLength" = 1))]
pub struct SomeText(pub String);

/// Each is a file name, a path, a `[[wikilink]]`, a Markdown link or a keystone id.
#[derive(JsonSchema)]
#[schemars(rename = "references")]
pub struct References(pub Option<Texts>);

/// A code such as AZL, or a full id such as AZL-000.
#[derive(JsonSchema)]
#[schemars(rename = "party", extend("pattern" = "^[A-Z][A-Z0-9]{1,15}(-[A-Za-z0-9]+)?$"))]
pub struct Party(pub String);

#[derive(JsonSchema)]
#[schemars(rename = "recipient", untagged)]
pub enum Recipient {
    One(Party),
    #[schemars(with = "String", extend("const" = "all"))]
    All,
}

/// `LABEL: text`, as a text or as a key with its value.
#[derive(JsonSchema)]
#[schemars(rename = "item", untagged)]
pub enum Item {
    Text(String),
    Keys(BTreeMap<String, Texts>),
}

#[derive(JsonSchema)]
#[schemars(inline, untagged)]
pub enum Goal {
    #[schemars(extend("required" = super::frame::GOAL_PARTS))]
    Keys(BTreeMap<String, SomeText>),
    #[schemars(extend("minItems" = 4))]
    List(Vec<Item>),
}
