//! What the Captain's page shows, a part of each list at a time.

pub mod documents;
pub mod inbox;
pub mod keystones;
pub mod threads;

use documents::Text;
use loom_format::artifact::time;
use loom_judge::Judgement;
use serde::Serialize;
use serde_json::{Value, json};

use crate::store::record::Record;
use crate::{Root, Scope, signals};

#[derive(Clone, Copy)]
pub struct Window {
    pub offset: usize,
    pub limit: usize,
}

#[derive(Serialize)]
pub struct Listed<T> {
    pub total: usize,
    pub items: Vec<T>,
}

impl Window {
    fn of<T, U>(self, all: Vec<T>, show: impl FnMut(T) -> U) -> Listed<U> {
        let total = all.len();
        let items = all.into_iter().skip(self.offset).take(self.limit).map(show).collect();
        Listed { total, items }
    }
}

pub struct WithText<T> {
    pub item: T,
    pub texts: Vec<Text>,
}

/// A file's words are those of its frontmatter, and then its body. This gives the first part.
fn beside(words: Option<&str>, body: Option<&Text>) -> Option<String> {
    let (words, body) = (words?, body.map_or("", |it| it.markdown.trim()));
    // A long body has been cut.
    let before_start = || Some(words.split_once(body.get(..body.floor_char_boundary(1000))?)?.0);
    let own = words.strip_suffix(body).or_else(before_start).unwrap_or(words);
    Some(own.trim_end().to_owned()).filter(|own| !own.is_empty())
}

/// That of the root's folder, or for a record in git's folder, of its project.
pub fn name(root: &Root) -> String {
    let own = root.folder.ancestors().nth(if Record::at(&root.folder).is_some() { 2 } else { 0 });
    let project = own.and_then(|it| if it.ends_with(".git") { it.parent() } else { Some(it) });
    project.and_then(|it| it.file_name()).unwrap_or_default().to_string_lossy().into_owned()
}

/// Newest first.
pub fn signals(root: &Root, judgement: &Judgement<'_>, window: Window) -> Listed<Value> {
    let firsts = signals::all(judgement.files, &Scope::default()).into_iter();
    let mut files: Vec<_> =
        firsts.filter_map(|it| judgement.files.at(&it.paths[0])).map(|id| &judgement[id]).collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.time(root.config.zone)));
    window.of(files, |file| {
        let (stored, folder) =
            (signals::stored(root, &file.path), signals::report_folder(&file.path));
        let paths = stored.iter().flat_map(|it| &it.files).map(|name| format!("{folder}/{name}"));
        json!({
            "path": file.path,
            "topic": file.topic(),
            "from": file.codes(),
            "stamped_at": time::format(file.time(root.config.zone)),
            "status": stored.as_ref().map(|it| &it.status),
            "summary": stored.as_ref().map(|it| &it.summary),
            "version": stored.as_ref().map(|it| &it.inputs_sha256),
        "report": paths.clone().next(),
            "plots": paths.filter(|path| path.ends_with(".svg")).collect::<Vec<_>>(),
        })
    })
}
