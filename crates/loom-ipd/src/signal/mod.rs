//! A signal's parts, wherever among the optional wrappers they stand.

mod answers;
mod config;
mod form;
pub(super) mod keys;

pub(super) use config::Config;
use form::{Form, Node, fold_key};
use keys::{BINDING_KEYS, GROUPS, PARTS, WRAPPERS};
use loom_format::TextError;
use loom_format::text::nearest;
use schemars::JsonSchema;
use serde_json::Value;

use super::document::{Source, Syntax, parse};
use super::envelope::{self, Answers, Envelope};
use super::limits::decode;
use super::stream::{self, Binding, DateOrder, Decimal, Reading};
use super::task::Task;
use super::wording::{extension, quote};

pub(super) const ANCHOR: &str = "rtt=1 | ipd=12 | drift=off";

type Checked<T> = Result<T, Vec<TextError>>;
/// The `query` and the `interpreter_config` around a substrate.
type Around = [Option<Node>; 2];

#[derive(JsonSchema)]
pub(super) struct Signal {
    #[schemars(rename = "signal_id", with = "String")]
    pub(super) id: Option<String>,
    #[schemars(with = "String")]
    pub(super) raw_query: Option<String>,
    #[schemars(rename = "session_anchor", with = "String", extend("const" = ANCHOR))]
    pub(super) anchor: Anchor,
    pub(super) envelope: EnvelopeSource,
    #[schemars(flatten)]
    pub(super) config: Config,
    #[schemars(flatten)]
    pub(super) binding: Binding,
    /// The file that holds the stream, where the signal names one.
    #[schemars(rename = "signal_source", with = "String")]
    pub(super) stream_file: Option<NamedFile>,
    #[schemars(skip)]
    pub(super) remarks: Vec<String>,
    #[schemars(with = "Task")]
    pub(super) task: Option<Task>,
    /// The hash that the envelope must have.
    #[schemars(rename = "envelope_sha256", with = "String")]
    pub(super) pinned_sha256: Option<String>,
    /// What the signal says of its own time. `timestamp` goes before `captured` and `date`.
    #[schemars(rename = "timestamp", with = "String")]
    pub(super) times: Vec<String>,
    /// It is a handoff package that reports a violated invariant.
    #[schemars(skip)]
    pub(super) is_flagged: bool,
    /// For T-09: a signal for each substrate.
    #[schemars(rename = "substrates")]
    pub(super) members: Vec<Signal>,
    /// For T-08: the saved reports to audit.
    #[schemars(with = "Vec<String>")]
    pub(super) reports: Vec<NamedFile>,
    #[schemars(rename = "stream", with = "Option<Vec<Value>>")]
    #[schemars(extend("items" = {"type": ["number", "string", "object", "null"]}))]
    inline: Option<Node>,
    #[schemars(skip)]
    source: Source,
}

pub(super) enum Anchor {
    /// loom anchors the handoffs inside its own pass, so a plain signal needs none.
    NotNeeded,
    /// A handoff package from outside came without one.
    Missing,
    Given {
        text: String,
        line: Option<usize>,
    },
}

#[derive(JsonSchema)]
#[schemars(untagged)]
pub(super) enum EnvelopeSource {
    Inline(#[schemars(with = "Envelope")] Box<Answers>),
    File(#[schemars(with = "String")] NamedFile),
}

/// A file's name, and the line of the signal that gives it.
pub(super) struct NamedFile {
    pub(super) name: String,
    pub(super) line: Option<usize>,
}

impl Signal {
    pub(super) fn has_envelope(&self) -> bool {
        match &self.envelope {
            EnvelopeSource::Inline(answers) => !envelope::is_blank(answers),
            EnvelopeSource::File(_) => true,
        }
    }

    pub(super) fn has_inline(&self) -> bool {
        self.inline.is_some()
    }

    pub(super) fn read_inline(&self, binding: &Binding) -> Option<Result<Reading, TextError>> {
        let node = self.inline.as_ref()?;
        Some(stream::from_tree(&node.value, &node.path, &self.source, binding))
    }

    pub(super) fn inline_line(&self) -> Option<usize> {
        self.source.line_of(&self.inline.as_ref()?.path)
    }
}

/// A signal's errors of form. An unresolved field is not one, and a bare table has none.
pub fn check_form(name: &str, bytes: &[u8]) -> Vec<TextError> {
    let Some(syntax) = Syntax::of(name, bytes) else { return Vec::new() };
    match decode(bytes).map_err(|error| vec![error]).and_then(|text| read(syntax, &text)) {
        Ok(signal) => {
            let signals = [&signal].into_iter().chain(&signal.members);
            signals.filter_map(|it| it.read_inline(&it.binding)?.err()).collect()
        }
        Err(errors) => errors,
    }
}

pub(super) fn read(syntax: Syntax, text: &str) -> Checked<Signal> {
    let (tree, source) = parse(syntax, text).map_err(|error| vec![error])?;
    from_tree(tree, source, None)
}

/// A substrate takes the `query` and `interpreter_config` around it unless it has its own.
fn from_tree(tree: Value, source: Source, around: Option<&Around>) -> Checked<Signal> {
    let mut form = Form::new(&source);
    let (tree, bare) = match tree {
        Value::Array(_) => (Value::Null, Some(Node { path: Vec::new(), value: tree })),
        tree => (tree, None),
    };
    let mut scopes = Scopes::open(&mut form, tree);
    let id = scopes.given(&mut form, "signal_id").and_then(|node| node.spelling());
    let raw_query = scopes.given(&mut form, "raw_query").and_then(|node| form.text(&node));
    let anchor = anchor(&mut form, &mut scopes);
    let envelope = envelope(&mut form, &mut scopes);
    let task = scopes.given(&mut form, "task");
    let task = form.choice(task, &Task::ALL);
    let pinned_sha256 = scopes.given(&mut form, "envelope_sha256").and_then(|it| form.text(&it));
    let is_flagged = is_flagged(&mut form, &mut scopes);
    let times = times(&scopes);
    let substrates = scopes.given(&mut form, "substrates");
    let groups = [(0, "query"), (1, "interpreter_config")]
        .map(|(place, key)| scopes.given(&mut form, key).or_else(|| around?[place].clone()));
    let [query, settings] = groups.clone();
    let config = Config::read(&mut form, query, settings);
    let (mut binding, mut stream_file) = binding(&mut form, &mut scopes);
    let inline = inline(&mut form, &mut scopes, &mut binding).or(bare);
    // In the framework's own examples `signal_source` is the id of the signal, not a file.
    stream_file.take_if(|file| {
        !stream::is_stream_file(&file.name) && (inline.is_some() || Some(&file.name) == id.as_ref())
    });
    if let (Some(file), Some(_)) = (&stream_file, &inline) {
        let message = format!("the signal has a stream and also names {}", quote(&file.name));
        form.errors.push(TextError::new(file.line, message, "remove `stream` or `signal_source`"));
    }
    let reports = reports(&mut form, &mut scopes);
    scopes.close(&mut form);
    if let Some(nested) = substrates.as_ref().filter(|_| around.is_some()) {
        let message = "a substrate has `substrates` of its own";
        form.refuse(&nested.path, message.into(), "list them all at the top");
    }
    let remarks = form.finish()?;
    let members = members(substrates, &source, &groups)?;
    Ok(Signal {
        id,
        raw_query,
        anchor,
        envelope,
        config,
        binding,
        stream_file,
        remarks,
        task,
        pinned_sha256,
        times,
        is_flagged,
        members,
        reports,
        inline,
        source,
    })
}

/// Each group of keys under `substrates`, read as a signal. A list of mere names is not one.
fn members(list: Option<Node>, source: &Source, around: &Around) -> Checked<Vec<Signal>> {
    let has_group =
        |it: &Node| it.value.as_array().is_some_and(|all| all.iter().any(Value::is_object));
    let Some(list) = list.filter(has_group) else { return Ok(Vec::new()) };
    let mut next = source.onward(&list.path);
    let member = |item: Node| {
        let own = next.clone();
        next = own.past(&item.value);
        from_tree(item.value, own, Some(around))
    };
    list.into_items().into_iter().map(member).collect()
}

/// The envelope of any file that has one, and the hash that was saved with it.
pub(super) fn envelope_in(syntax: Syntax, text: &str) -> Checked<(EnvelopeSource, Option<String>)> {
    let (tree, source) = parse(syntax, text).map_err(|error| vec![error])?;
    let mut form = Form::new(&source);
    let mut scopes = Scopes::open(&mut form, tree);
    let hash = scopes.given(&mut form, "envelope_sha256").and_then(|node| node.spelling());
    let found = envelope(&mut form, &mut scopes);
    form.finish().map(|_| (found, hash))
}

/// The top level, then each wrapper. A part may stand in any one of them.
struct Scopes(Vec<Node>);

impl Scopes {
    fn open(form: &mut Form<'_>, tree: Value) -> Self {
        if !tree.is_object() && !tree.is_null() {
            let help = "write keys such as `intent`, `invariants`, `substrate` and `stream`";
            form.refuse(&[], "the file holds a single value and no keys".into(), help);
        }
        let mut scopes = Self(vec![Node { path: Vec::new(), value: tree }]);
        let payload = scopes.0[0].given("payload");
        scopes.0.extend(payload.filter(|node| node.value.is_object()));
        for (wrapper, _) in WRAPPERS {
            let node = scopes.given(form, wrapper);
            scopes.0.push(form.group(node));
        }
        scopes
    }

    fn take(&mut self, form: &mut Form<'_>, key: &str) -> Option<Node> {
        let mut next = || self.0.iter_mut().find_map(|scope| scope.take(key));
        let first = next()?;
        if let Some(second) = next() {
            let message = format!("{} is also given as {}", second.name(), first.name());
            form.refuse(&second.path, message, "keep one of the two");
        }
        Some(first)
    }

    fn given(&mut self, form: &mut Form<'_>, key: &str) -> Option<Node> {
        self.take(form, key).filter(|node| !node.value.is_null())
    }

    /// Other keys are allowed, but one that looks meant for the engine gets a remark.
    fn close(self, form: &mut Form<'_>) {
        for key in self.0.iter().flat_map(Node::keys) {
            let is_home = |keys: &[&str]| keys.iter().any(|known| fold_key(known) == fold_key(key));
            let advice = match GROUPS.iter().find(|(_, keys)| is_home(keys)) {
                Some((home, _)) => Some(format!("it belongs under `{home}`")),
                None => nearest(key, PARTS.into_iter().chain(envelope::field_names()))
                    .map(|known| format!("the nearest known key is `{known}`")),
            };
            let remark = |advice| format!("The key {} was ignored; {advice}.", quote(key));
            form.remarks.extend(advice.map(remark));
        }
    }
}

fn anchor(form: &mut Form<'_>, scopes: &mut Scopes) -> Anchor {
    let is_handoff = scopes.given(form, "handoff_id").is_some();
    match scopes.given(form, "session_anchor") {
        Some(node) => Anchor::Given {
            text: node.spelling().unwrap_or_else(|| node.value.to_string()),
            line: form.source.line_of(&node.path),
        },
        None if is_handoff => Anchor::Missing,
        None => Anchor::NotNeeded,
    }
}

/// Checks what a handoff package says of itself, and gives whether it reports a violation.
fn is_flagged(form: &mut Form<'_>, scopes: &mut Scopes) -> bool {
    for key in ["source_class", "target_class"] {
        let class = scopes.given(form, key);
        form.choice(class, &["A", "B", "C", "D"].map(|class| (class, ())));
    }
    let status = scopes.given(form, "invariant_status");
    form.choice(status, &[("all_clear", false), ("violation_flagged", true)]) == Some(true)
}

/// These keys are looked at and left in place, since `stream_key` may name one.
fn times(scopes: &Scopes) -> Vec<String> {
    let groups = || scopes.0.iter().flat_map(|scope| [&scope.value, &scope.value["metadata"]]);
    let stated =
        |key| groups().filter_map(move |group| Some(group[key].as_str()?.trim().to_owned()));
    ["timestamp", "captured", "date"].into_iter().flat_map(stated).collect()
}

fn reports(form: &mut Form<'_>, scopes: &mut Scopes) -> Vec<NamedFile> {
    let items = scopes.given(form, "reports").map(Node::into_items).unwrap_or_default();
    let named = |item: &Node| {
        let name = item.spelling()?;
        Some(NamedFile { line: form.source.line_of_value(&item.path, &name), name })
    };
    items.iter().filter_map(named).collect()
}

fn envelope(form: &mut Form<'_>, scopes: &mut Scopes) -> EnvelopeSource {
    let loose = envelope::field_names().map(|name| scopes.take(form, name));
    let Some(node) = scopes.given(form, "envelope") else {
        return EnvelopeSource::Inline(answers::from_nodes(form, loose).into());
    };
    // In a saved result, the group `invariants` beside the envelope holds their outcomes.
    for stray in loose.iter().flatten().filter(|node| !node.value.is_object()) {
        let message = format!("{} stands outside the signal's `envelope`", stray.name());
        form.refuse(&stray.path, message, "keep all twelve fields in one place");
    }
    if let Some(name) = node.value.as_str() {
        let line = form.source.line_of(&node.path);
        return EnvelopeSource::File(NamedFile { name: name.trim().to_owned(), line });
    }
    let group = form.group(Some(node));
    EnvelopeSource::Inline(answers::from_group(form, group).into())
}

fn binding(form: &mut Form<'_>, scopes: &mut Scopes) -> (Binding, Option<NamedFile>) {
    let node = scopes.given(form, "input_binding");
    let mut group = form.group(node);
    let file = group.given("signal_source").and_then(|node| {
        Some(NamedFile { name: form.text(&node)?, line: form.source.line_of(&node.path) })
    });
    let [key, time_key] = ["stream_key", "time_key"].map(|key| {
        let node = group.given(key)?;
        node.spelling()
            .or_else(|| form.wrong(&node, "write a column's name or number"))
            .filter(|it| !it.is_empty())
    });
    let date_order = form.choice(group.given("date_order"), &DateOrder::ALL);
    let decimal = form.choice(group.given("decimal"), &Decimal::ALL);
    form.close(&group, &BINDING_KEYS);
    (Binding { key, decimal, time_key, date_order }, file)
}

/// The list that `stream_key` names, or else `stream`.
fn inline(form: &mut Form<'_>, scopes: &mut Scopes, binding: &mut Binding) -> Option<Node> {
    let keyed = binding.key.as_deref().filter(|key| fold_key(key) != "stream");
    if let Some(node) = keyed.and_then(|key| scopes.given(form, key))
        && node.value.is_array()
    {
        binding.key = None;
        return Some(node);
    }
    let node = scopes.given(form, "stream")?;
    match node.spelling() {
        Some(name) if extension(&name).starts_with(char::is_alphabetic) => {
            form.wrong(&node, "name a file as `input_binding.signal_source`")
        }
        Some(_) => form.wrong(&node, "write the samples as a list, such as `[1, 2, 3]`"),
        None => Some(node),
    }
}
