//! A root with no keys, into which files can be dropped, and a mailbox. Both come in any size.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::support::{command, loom, run, succeed};

const FOLDERS: usize = 50;
pub const FILES_A_THREAD: usize = 10;
const PENDING: usize = 9;

const PARTS: [&str; 8] =
    ["cache", "queue", "parser", "scheduler", "importer", "gateway", "index", "mailer"];
pub const BODY: &str = "## Findings\n\nThe nightly run took longer than the one before it, and most of the time went \
    into work that is done twice.\nThe log and the profile agree on that.\n\n- It shows on every machine.\n\
    - The fix is small, and can be undone.\n- Nothing else reads this setting.\n\nI would rather settle it now \
    than after the release, since two other changes build on it.\n";

pub fn parties(thread: usize) -> [String; 2] {
    ["AZL", "BOW"].map(|code| format!("{code}{}", thread % FOLDERS))
}

/// One in a thousand has the word that the benchmark searches for.
pub fn sentence(number: usize) -> String {
    let work = if number % 1000 == 7 { "retries" } else { "requests" };
    // Words of its own keep a sentence from resembling a sealed one.
    let [one, other, third] =
        [1, 2, 3].map(|salt| hex(&format!("{number} {salt}"))[..9].to_owned());
    format!("The {} {one} {other} {third} allows {number} {work}.", PARTS[number % 8])
}

/// The date and time in a name, and as `stamped_at`.
pub fn moment(minutes: usize) -> (String, String) {
    let (month, day) = (minutes / 1440 / 28 % 12 + 1, minutes / 1440 % 28 + 1);
    let (hour, minute) = (minutes / 60 % 24, minutes % 60);
    (
        format!("{month:02}-{day:02}-{hour:02}-{minute:02}"),
        format!("2025-{month:02}-{day:02}T{hour:02}:{minute:02}:00+00:00"),
    )
}

/// Every fifth thread revises the one before it in its folder, and one in twenty changes direction.
pub struct Thread {
    pub number: usize,
    pub is_routine: bool,
}

impl Thread {
    fn revised(&self) -> Option<usize> {
        (!self.is_routine && self.number / FOLDERS % 5 == 4).then(|| self.number - FOLDERS)
    }

    fn changes_direction(&self) -> bool {
        !self.is_routine && self.number / FOLDERS % 20 == 1
    }

    fn topic(&self) -> String {
        format!("module-{}", self.revised().unwrap_or(self.number))
    }

    fn name(&self, head: &str, turn: usize) -> String {
        format!("{head}-A000-{}-{}.md", moment(self.number + turn).0, self.topic())
    }

    fn joint_name(&self) -> String {
        self.name(&format!("{}-COORD", parties(self.number).join("-")), FILES_A_THREAD)
    }

    fn revised_joint(&self) -> Option<String> {
        Some(Self { number: self.revised()?, is_routine: false }.joint_name())
    }

    /// Writes the talk, the proposal and its ACK. The joint's path and text are given back.
    pub fn write_up_to_joint(&self, root: &Path, files: usize) -> (PathBuf, String) {
        let parties = parties(self.number);
        let folder = root.join("coord").join(parties.join("-"));
        fs::create_dir_all(&folder).unwrap();
        let mode = if self.changes_direction() { "direction-change" } else { "course-maintenance" };
        let terms = format!("agreement: \"{}\"\nmode: {mode}\n", sentence(self.number));
        let text = |cited: &str, turn: usize, keys: &str| {
            let (time, topic) = (moment(self.number + turn).1, self.topic());
            format!(
                "---\nback_reference: {cited}\nstamped_at: {time}\ntopic: {topic}\n{keys}---\nTurn {turn}.\n\n{BODY}"
            )
        };
        let mut cited = self.revised_joint().unwrap_or("null".into());
        for turn in FILES_A_THREAD + 1 - files..FILES_A_THREAD {
            let to = format!("to: [{}]\n", parties[(turn + 1) % 2]);
            let (kind, keys) = match FILES_A_THREAD - turn {
                1 => ("ACK", to),
                2 => ("MSG", to + &terms + "tools: [read, test]\nrevises: The load has grown.\n"),
                5 if self.number.is_multiple_of(23) => ("OBJECT", to),
                _ => ("MSG", to),
            };
            let name = self.name(&format!("{}-{kind}", parties[turn % 2]), turn);
            fs::write(folder.join(&name), text(&cited, turn, &keys)).unwrap();
            cited = name;
        }
        (folder.join(self.joint_name()), text(&cited, FILES_A_THREAD, &terms))
    }
}

/// A woven root with this many files in coord, and every guard on that needs no model.
pub fn root(folder: &Path, files: usize) {
    let agents: Vec<String> = (0..FOLDERS).flat_map(parties).collect();
    run(folder, &loom(), &["init"]);
    let settings = fs::read_to_string(folder.join("loom.yaml")).unwrap();
    let more = format!(
        "captain: {{unsigned: true}}\nhigh_stakes: [\"billing*\"]\nagents: [{}]\n",
        agents.join(", ")
    );
    fs::write(folder.join("loom.yaml"), settings + &more).unwrap();
    (0..files / FILES_A_THREAD).into_par_iter().for_each(|number| {
        let thread = Thread { number, is_routine: false };
        let (path, text) = thread.write_up_to_joint(folder, FILES_A_THREAD);
        fs::write(path, text).unwrap();
        if thread.changes_direction() && number >= FOLDERS + PENDING {
            let seal =
                folder.join("captain_inbox").join(thread.name("CAPTAIN-SEAL", FILES_A_THREAD + 1));
            fs::write(seal, format!("---\nback_reference: {}\n---\n", thread.joint_name()))
                .unwrap();
        }
    });
    run(folder, &loom(), &["weave"]);
}

/// Neither git nor loom trusts the times of a file that has only just changed.
pub fn let_times_settle() {
    rustix::fs::sync();
    std::thread::sleep(std::time::Duration::from_millis(2100));
}

pub fn git(folder: &Path, args: &[&str]) {
    let mut git =
        command(folder, "git", &["-c", "user.name=loom", "-c", "user.email=loom@example.com"]);
    succeed(git.args(["-c", "init.defaultBranch=main", "-c", "gc.auto=0"]).args(args));
}

pub fn hex(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn mail(number: usize) -> String {
    let [from, to] = parties(number / FILES_A_THREAD);
    let reply = (!number.is_multiple_of(FILES_A_THREAD))
        .then(|| format!("In-Reply-To: <{}@example.com>\n", number - 1));
    format!(
        "From: {from}@example.com\nTo: {to}@example.com\nSubject: module {}\nDate: Fri, 23 May 2025 13:05:00 +0000\n\
         Message-Id: <{number}@example.com>\n{}\n{}\n\n{BODY}",
        number / FILES_A_THREAD,
        reply.unwrap_or_default(),
        sentence(number),
    )
}

/// An indexed maildir, with its settings in `config`.
pub fn mailbox(folder: &Path, messages: usize) {
    for part in ["cur", "new", "tmp"] {
        fs::create_dir_all(folder.join("mail").join(part)).unwrap();
    }
    fs::write(folder.join("config"), format!("[database]\npath={}/mail\n", folder.display()))
        .unwrap();
    for number in 0..messages {
        fs::write(folder.join(format!("mail/cur/{number}:2,")), mail(number)).unwrap();
    }
    run(folder, "notmuch", &["--config=config", "new", "--quiet"]);
}
