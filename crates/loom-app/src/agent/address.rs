//! Who can be written to, and which folder is theirs. A message to a misspelt code is never read.

use std::collections::BTreeSet;

use loom_format::{Code, Result, path, sorted};
use loom_judge::config::{AgentRole, Config};
use loom_judge::tasks::Stage;
use loom_judge::{Judgement, Target, round, tasks};

use crate::{Root, lookup, refuse};

/// Refuses an author who is retired, or is not on the roster if there is one.
pub fn check_author(config: &Config, author: Code) -> Result<()> {
    if config.retired.contains(author) {
        let help = match config.retired.stand_in(author) {
            Some(successor) => format!("stop here; {successor} has taken its place"),
            None => "stop here; nothing is expected of it".to_owned(),
        };
        return refuse(format!("the Captain has retired {author}"), help);
    }
    if author == Code::CAPTAIN { Ok(()) } else { check_roster(config, author) }
}

fn check_roster(config: &Config, code: Code) -> Result<()> {
    let distance = |known: &&Code| strsim::osa_distance(code.as_str(), known.as_str());
    match config.roster.keys().min_by_key(distance) {
        Some(nearest) if *nearest != code => {
            let help = format!(
                "did you mean {nearest}? The Captain adds an agent with `loom agent add {code}`"
            );
            refuse(format!("{code} is not on the roster"), help)
        }
        _ => Ok(()),
    }
}

/// The folders directly in coord that are named for parties, with those parties sorted.
fn party_folders(root: &Root) -> Vec<(String, Vec<Code>)> {
    let entries = root.at(&root.config.paths.coord).read_dir().into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let named = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let mut codes = Code::of_folder(&name)?;
        codes.sort_unstable();
        Some((name, codes))
    };
    sorted(folders.filter_map(named))
}

pub(crate) fn known_codes(root: &Root, judgement: &Judgement<'_>) -> BTreeSet<Code> {
    let (files, ledger) = (judgement.files, &judgement.ledger);
    let mut known: BTreeSet<Code> =
        party_folders(root).into_iter().flat_map(|(_, codes)| codes).collect();
    let all = files.unordered().map(|id| &files[id]);
    known.extend(all.flat_map(|file| file.codes().iter().chain(&file.header.to)));
    known.extend(ledger.all().flat_map(|place| ledger[place].terms.codes()));
    known.remove(&Code::AXM);
    known.insert(Code::CAPTAIN);
    known
}

/// The codes that `--to` means, sorted, without the author's own.
pub(super) fn recipients(
    root: &Root,
    judgement: &Judgement<'_>,
    author: Code,
    names: &[String],
    are_new: bool,
) -> Result<Vec<Code>> {
    let (roster, retired) = (&root.config.roster, &root.config.retired);
    let mut codes = BTreeSet::new();
    for name in names {
        let is_code =
            roster.is_empty() || Code::of_party(name).is_some_and(|it| roster.contains_key(&it));
        if let Some(role) = AgentRole::named(name).filter(|_| !is_code) {
            let holders = root.config.with_role(|it| it == role);
            if holders.is_empty() {
                return refuse(
                    format!("no agent has the role `{name}`"),
                    "`loom agent list` shows the roles",
                );
            }
            codes.extend(holders);
            continue;
        }
        let Some(code) = Code::of_party(name).filter(|&code| code != Code::AXM) else {
            return refuse(format!("`{name}` is not an agent's code"), "write a code such as BOW");
        };
        match code.as_str() {
            "ALL" if roster.is_empty() => {
                let help = "list the agents under `agents:` in loom.yaml";
                return refuse("`all` needs a roster", help);
            }
            "ALL" => codes.extend(retired.stand_ins(roster.keys().copied())),
            _ => match retired.stand_in(code) {
                Some(code) => _ = codes.insert(code),
                None => {
                    return refuse(
                        format!("the Captain has retired {code}"),
                        "`loom agent list` shows who is left",
                    );
                }
            },
        }
    }
    codes.remove(&author);
    // Most recipients have a folder, which saves a look at every file.
    let is_housed = || {
        let housed = sorted(party_folders(root).into_iter().flat_map(|(_, codes)| codes));
        codes.iter().all(|code| *code == Code::CAPTAIN || housed.contains(code))
    };
    let is_in_doubt = roster.is_empty() && !are_new && !is_housed();
    let known = if is_in_doubt { known_codes(root, judgement) } else { BTreeSet::new() };
    for &code in codes.iter().filter(|&&code| code != Code::CAPTAIN && !known.contains(&code)) {
        check_roster(&root.config, code)?;
        let is_near = |known: &&Code| strsim::osa_distance(code.as_str(), known.as_str()) == 1;
        if let Some(near) = known.iter().find(is_near) {
            let help = format!("did you mean {near}? If {code} is a new agent, add --new");
            return refuse(format!("nobody called {code} has taken part here"), help);
        }
    }
    Ok(codes.into_iter().collect())
}

/// The folder of these parties, who are sorted: the one that they have, or a new one.
pub(crate) fn folder_of(root: &Root, parties: &[Code]) -> String {
    let agents: Vec<Code> = parties.iter().copied().filter(|&code| code != Code::CAPTAIN).collect();
    let parties = if agents.len() > 1 { &agents } else { parties };
    let existing = party_folders(root).into_iter().find(|(_, codes)| codes == parties);
    let name = existing.map_or_else(|| folder_name(parties), |(name, _)| name);
    format!("{}/{name}", root.config.paths.coord)
}

/// Parties who are too many for a name share an open room.
pub(crate) fn folder_name(parties: &[Code]) -> String {
    Some(Code::join(parties, "-")).filter(|it| it.len() <= 120).unwrap_or("all".into())
}

/// Something that is being answered.
pub(super) struct Cited {
    pub(super) target: Target,
    /// How the answer names it.
    pub(super) reference: String,
    /// Of a task: the seal or void that stands, which an answer cites to show that it came later.
    pub(super) verdict: Option<String>,
    /// Where the answer goes. A thread stays in one folder.
    pub(super) folder: String,
    pub(super) slug: String,
    pub(super) topic: String,
    /// Its author and recipients.
    pub(super) circle: Vec<Code>,
}

impl Cited {
    /// The keystones that rest on it. An objection cites them, to show that it came after them.
    pub(super) fn keystones(&self, judgement: &Judgement<'_>) -> Vec<String> {
        let files = self.target.file().filter(|&id| !judgement.is_ratified(id));
        let mut ids = Vec::from_iter(
            files
                .into_iter()
                .flat_map(|id| judgement.keystones_after(id))
                .map(|it| judgement.ledger[it].id.to_string()),
        );
        ids.truncate(100);
        ids
    }

    /// Whom an answer by `author` goes to, sorted.
    pub(super) fn others(&self, author: Code) -> Vec<Code> {
        sorted(self.circle.iter().copied().filter(|&code| code != author && code != Code::AXM))
    }
}

pub(super) fn cited(root: &Root, judgement: &Judgement<'_>, text: &str) -> Result<Cited> {
    let target = lookup::node(root, judgement, text)?;
    match target {
        Target::File(id) => {
            let file = &judgement[id];
            let mut circle =
                if file.codes().len() > 1 { Vec::new() } else { round::recipients(judgement, id) };
            circle.extend(file.codes().iter().copied().chain(file.author()));
            let circle = root.config.retired.stand_ins(circle);
            let slug = file.stamp.as_ref().map_or(&file.name, |stamp| &stamp.slug).clone();
            let (reference, folder) = (file.name.clone(), file.folder().to_owned());
            let verdict = match tasks::stage(judgement, id) {
                Some(Stage::Released(by) | Stage::Voided(by)) => Some(judgement[by].name.clone()),
                _ => None,
            };
            Ok(Cited { target, reference, verdict, folder, slug, topic: file.topic(), circle })
        }
        Target::Keystone(place) => {
            let row = &judgement.ledger[place];
            let (circle, topic) =
                (root.config.retired.stand_ins(row.terms.codes()), row.terms.topic.clone());
            let was_in = Some(path::folder(&row.source_ref))
                .filter(|it| root.config.is_scanned(it) && root.at(it).is_dir());
            let folder = was_in.map_or_else(|| folder_of(root, &circle), str::to_owned);
            let (reference, slug) = (row.id.to_string(), topic.clone());
            Ok(Cited { target, reference, verdict: None, folder, slug, topic, circle })
        }
        Target::Consent(_) | Target::Other => {
            refuse(format!("`{text}` cannot be answered"), "name a stamped file")
        }
    }
}
