//! The files that are part of an agreement. Each is kept beside the ledger, under its hash.

use std::path::Path;
use std::time::Duration;

use loom_format::artifact::permit::State;
use loom_format::artifact::scope::Document;
use loom_format::text::{decode, nfc, sha256};
use loom_format::{Error, Finding, Ledger, Result, Row, RowId, Rule, path, sorted};

use crate::code::coverage::Coverage;
use crate::code::permit;
use crate::refuse;
use crate::store::git::Repository;
use crate::store::record::Record;
use crate::store::{Root, read};

pub(crate) const MOST_BYTES: u64 = 16 << 20;
/// After this long a diff is made coarser, so that no two texts take quadratic time.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// A document that has been read, and is not kept yet.
pub(crate) struct Loaded {
    pub(crate) document: Document,
    pub(crate) bytes: Vec<u8>,
}

impl Loaded {
    pub(crate) fn new(name: &str, bytes: Vec<u8>) -> Self {
        Self { document: Document { name: nfc(name).into(), sha256: sha256(&bytes).into() }, bytes }
    }

    pub(crate) fn read(root: &Root, given: &Path) -> Result<Self> {
        let shown = given.to_string_lossy();
        let failure = Error::io("read", &shown);
        let real = given.canonicalize().map_err(failure)?;
        if root.relative(&real).is_some_and(|it| path::is_in_lane(&it)) {
            return refuse(format!("{shown} is in the Captain's lane"), "name another file");
        }
        let (file, metadata) = read::open(&real).map_err(failure)?;
        if metadata.len() > MOST_BYTES {
            return refuse(
                format!("{shown} is larger than 16 MiB"),
                "agree on a smaller file, such as one with its hash",
            );
        }
        let bytes = read::head(&file, &metadata, MOST_BYTES).map_err(failure)?;
        Ok(Self::new(&given.file_name().unwrap_or_default().to_string_lossy(), bytes))
    }

    pub(crate) fn keep(&self, root: &Root) -> Result<()> {
        // git must not change the line ends of a root that is committed with the code.
        if Repository::around(&root.folder).is_some() && Record::at(&root.folder).is_none() {
            root.create(
                &format!("{}/.gitattributes", root.config.documents_folder()),
                b"* -text\n",
            )?;
        }
        match bytes(root, &self.document) {
            Ok(_) => Ok(()),
            Err(_) => root.replace(&place(root, &self.document), &self.bytes),
        }
    }
}

/// Its path from the root.
pub fn place(root: &Root, document: &Document) -> String {
    format!("{}/{}", root.config.documents_folder(), path::name(&document.sha256))
}

/// Its content, or what is wrong with its file.
pub(crate) fn bytes(
    root: &Root,
    document: &Document,
) -> std::result::Result<Vec<u8>, &'static str> {
    let bytes = root.read(&place(root, document), MOST_BYTES).map_err(|_| "is missing")?;
    if sha256(&bytes) == *document.sha256 { Ok(bytes) } else { Err("has been edited") }
}

/// Refuses to go on with a row whose bounds are unsound, or whose documents nobody could read as they
/// were proposed.
pub(crate) fn require(root: &Root, row: &Row) -> Result<()> {
    row.terms.scope.iter().try_for_each(|it| Coverage::require_sound(root, it))?;
    let permitted = row.scope.permits.iter().flat_map(|it| {
        [&it.from, &it.to].map(|side| State::of(side).document(&it.path, MOST_BYTES))
    });
    of(row).iter().cloned().chain(permitted.flatten()).try_for_each(|ref document| {
        bytes(root, document).map(drop).or_else(|cause| {
            let message =
                format!("the document {} {cause}, at {}", document.name, place(root, document));
            refuse(message, "run `loom sync` or restore the file; or its author proposes it again")
        })
    })
}

/// A finding for each document of these rows that is not as it was agreed.
pub(crate) fn findings(
    root: &Root,
    ledger: &Ledger,
    rows: impl Iterator<Item = RowId>,
) -> Vec<Finding> {
    let rows = rows.map(|at| &ledger[at]).filter(|row| row.revokes.is_none());
    let listed = rows.flat_map(|row| of(row).iter().map(move |it| (row, it)));
    let finding = |(row, document): (&Row, &Document)| {
        let message = format!(
            "{}, a document of {}, {}",
            document.name,
            row.id,
            bytes(root, document).err()?
        );
        let violation = Rule::Vault.at(None, message, "restore it from version control");
        root.config.levels.finding(&place(root, document), violation)
    };
    sorted(listed.filter_map(finding))
}

/// Those that a row's id covers.
pub fn of(row: &Row) -> &[Document] {
    row.terms.scope.as_ref().map_or(&[], |it| &it.documents)
}

pub(crate) fn text(root: &Root, document: &Document) -> std::result::Result<String, &'static str> {
    let bytes = bytes(root, document)?;
    decode(&bytes).ok().filter(|it| !it.contains('\0')).map(String::from).ok_or("is not text")
}

pub(crate) fn diff(old: &str, new: &str) -> String {
    let diff = similar::TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
    diff.unified_diff().to_string().trim_end_matches('\n').to_owned()
}

/// What a row does beyond its sentence: how it binds the code, the changes that it permits, and each
/// document in full or as a diff from the one that it replaces. `None` if there is nothing.
pub(crate) fn account(root: &Root, ledger: &Ledger, row: &Row) -> Option<String> {
    let replaced = row.terms.superseded.iter().filter_map(|id| ledger.row(id));
    let (new, old) = (of(row), Vec::from_iter(replaced.clone().flat_map(of)));
    let earlier = |it: &Document| match (new, &old[..]) {
        ([_], &[only]) => Some(only),
        _ => old.iter().copied().find(|old| old.name == it.name),
    };
    let told = |document: &Document| {
        let title = format!(
            "Document {} (`loom read {}`)",
            document.name,
            document.sha256.get(..12).unwrap_or_default()
        );
        let before = earlier(document);
        match (before.and_then(|it| text(root, it).ok()), text(root, document)) {
            _ if before == Some(document) => format!("{title} stays as it is."),
            (_, Err(cause)) => format!("{title} {cause}."),
            (None, Ok(text)) => format!("{title}:\n{}", text.trim_end()),
            (Some(old), Ok(new)) => format!("{title} changes:\n{}", diff(&old, &new)),
        }
    };
    let dropped = old.iter().filter(|&&it| !new.iter().any(|new| earlier(new) == Some(it)));
    let dropped = dropped.map(|it| format!("Document {} is no longer part of it.", it.name));
    let mut parts = row.scope.in_words();
    parts.extend(replaced.flat_map(|it| row.scope.loosening(&it.scope)));
    parts.extend(row.scope.permits.iter().map(|it| permit::account(root, it)));
    parts.extend(new.iter().map(told).chain(dropped));
    Some(parts.join("\n")).filter(|it| !it.is_empty())
}
