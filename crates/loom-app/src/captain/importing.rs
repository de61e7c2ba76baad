//! `import`: a folder of decision records becomes keystones of the Captain's.

use std::path::Path;

use foldhash::HashMap;
use loom_format::adr::Record;
use loom_format::artifact::stamp::split_extension;
use loom_format::artifact::time;
use loom_format::keystone::{Answer, Ruling};
use loom_format::trust::Basis;
use loom_format::{Error, Ledger, Result, Row, Time};
use loom_judge::import::{self, Entry, Plan, Source};

use super::{MOST_LEFT, charter, deciding, memory};
use crate::documents::Loaded;
use crate::session::WriteSession;
use crate::store::git::Repository;
use crate::store::{LedgerFile, Root, read, ssh};
use crate::{identity, refuse};

const MOST_RECORDS: usize = 2000;
const MOST_BYTES: u64 = 1 << 20;
const MARKDOWN: [&str; 4] = ["md", "markdown", "mdx", "txt"];
const OTHER_TEXT: [&str; 4] = ["adoc", "asciidoc", "rst", "org"];

/// When each file below a folder was first committed.
fn first_commits(folder: &Path) -> HashMap<String, Time> {
    let mut times = HashMap::default();
    if let Some(repository) = Repository::around(folder) {
        let prefix = repository.prefix(folder);
        repository.additions(
            None,
            &[format!(":(literal){}", if prefix.is_empty() { "." } else { &prefix })],
            |path, time| {
                times.insert(
                    path.strip_prefix(&prefix).unwrap_or(path).trim_start_matches('/').to_owned(),
                    time,
                );
            },
        );
    }
    times
}

fn sources(given: &Path) -> Result<Vec<(Source, Loaded)>> {
    let shown = given.to_string_lossy();
    let folder = given.canonicalize().map_err(Error::io("open", &shown))?;
    if !folder.is_dir() {
        return refuse(format!("{shown} is not a folder"), "name the folder that has the records");
    }
    let is_open = |it: &walkdir::DirEntry| {
        it.depth() == 0
            || !(it.file_name().as_encoded_bytes().starts_with(b".")
                || it.file_name() == "node_modules")
    };
    let mut names = Vec::new();
    for entry in
        walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter().filter_entry(is_open)
    {
        let entry = entry.map_err(|it| Error::io("read", &shown)(it.into()))?;
        let extension = split_extension(&entry.file_name().to_string_lossy()).1.to_lowercase();
        if !entry.file_type().is_dir()
            && MARKDOWN.iter().chain(&OTHER_TEXT).any(|it| *it == extension)
        {
            names.push((entry.into_path(), OTHER_TEXT.contains(&&*extension)));
        }
        if names.len() > MOST_RECORDS {
            return refuse(
                format!("{shown} has over 2,000 text files"),
                "name the folder that has only the records",
            );
        }
    }
    if names.is_empty() {
        return refuse(
            format!("{shown} has no Markdown file"),
            "name the folder that has the records",
        );
    }
    let committed = first_commits(&folder);
    let source = |(path, is_other): (std::path::PathBuf, bool)| {
        let name = path.strip_prefix(&folder).unwrap_or(&path).to_string_lossy();
        let bytes = match read::open(&path)
            .and_then(|(file, metadata)| read::head(&file, &metadata, MOST_BYTES + 1))
        {
            _ if is_other => Err("it is not Markdown; convert it, as with pandoc".to_owned()),
            Ok(bytes) if bytes.len() as u64 > MOST_BYTES => {
                Err("it is larger than 1 MiB".to_owned())
            }
            read => read.map_err(|error| format!("it cannot be read: {error}")),
        };
        let record = bytes.as_ref().map_err(String::clone).and_then(|bytes| {
            Record::read(&name, bytes).map_err(|it| {
                let line = it.line.map(|line| format!("line {line}: ")).unwrap_or_default();
                format!("{line}{}; {}", it.message, it.help)
            })
        });
        let loaded = Loaded::new(&name, bytes.unwrap_or_default());
        (
            Source {
                document: loaded.document.clone(),
                record,
                committed: committed.get(&*name).copied(),
            },
            loaded,
        )
    };
    Ok(names.into_iter().map(source).collect())
}

/// Each answer that a plan needs, with the row that it is given on.
fn answers<'a>(root: &Root, ledger: &'a Ledger, plan: &'a Plan) -> Vec<(Answer, &'a Row, Ruling)> {
    let ruling = |row: &Row, words: Option<&str>| Ruling {
        words: words.map(str::to_owned),
        source_sha256: row.source_sha256.as_deref().map(str::to_owned),
        leaves: (root.config.trust.basis == Basis::Charter)
            .then(|| ledger.resembling(row))
            .into_iter()
            .flatten()
            .take(MOST_LEFT)
            .collect(),
        ..Ruling::default()
    };
    let drafts = || plan.drafts.iter().map(|it| &it.1);
    let ended = plan
        .ended
        .iter()
        .filter_map(|id| ledger.row(id).or_else(|| drafts().find(|it| it.id == *id)));
    let voids = ended
        .map(|row| (Answer::Void, row, ruling(row, Some("Its decision record is superseded."))));
    drafts().map(|row| (Answer::Seal, row, ruling(row, None))).chain(voids).collect()
}

/// Under a charter, one signed version of it lists all the seals.
pub fn import(root: &Root, folder: &Path, key: Option<&Path>, is_dry: bool) -> Result<Vec<Entry>> {
    if !is_dry {
        identity::require_captain("import decisions")?;
    }
    let (sources, loaded): (Vec<_>, Vec<_>) = sources(folder)?.into_iter().unzip();
    let ledger = LedgerFile::read(root)?.ledger;
    let plan = import::plan(&ledger, &root.config, &sources, root.now());
    let mut answers = answers(root, &ledger, &plan);
    if is_dry || answers.is_empty() {
        return Ok(plan.entries);
    }
    deciding::check_can_sign(root, key)?;
    let trust = &root.config.trust;
    if let Some(key) = key.filter(|_| trust.basis == Basis::Charter) {
        let mut text = charter::draft(root, charter::unchanged(root)?)?.text;
        text.accepted.extend(
            answers.iter().map(|(answer, row, ruling)| row.statement(*answer, ruling).hash()),
        );
        let line = text.line(&ssh::sign(key, &text.statement())?);
        charter::sign_in(root, &text, &[line], || Ok(()))?;
    } else {
        for (answer, row, ruling) in &mut answers {
            let statement = row.statement(*answer, ruling).text(trust);
            ruling.signature = key.map(|key| ssh::sign(key, &statement)).transpose()?;
            super::check_signature(root, &statement, ruling.signature.as_deref())?;
        }
    }
    let mut session = WriteSession::open_settled(root.reopen()?)?;
    plan.drafts.iter().try_for_each(|it| loaded[it.0].keep(root))?;
    let rows = answers.iter().map(|(answer, row, ruling)| match answer {
        Answer::Seal => row.sealed(ruling).effective(&row.stamped_at),
        Answer::Void => row.revocation(ruling).effective(&time::format(session.time)),
    });
    session.append(&Vec::from_iter(rows))?;
    if trust.basis == Basis::Charter {
        memory::remember(root, &memory::in_ledger(&session.judge()?.ledger));
    }
    Ok(plan.entries)
}
