//! Six agents at random, who know only what `wait`, `read` and `brief` show them.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value;

use crate::support::*;

const AGENTS: [&str; 6] = ["AA", "BB", "CC", "DD", "EE", "FF"];
/// It says nothing, and is retired halfway.
const SILENT: &str = "FF";
const STEPS: usize = 90;

struct Week {
    root: Root,
    random: Rng,
    minute: usize,
    active: Vec<&'static str>,
    successor: Option<&'static str>,
    /// All that each agent has been shown.
    shown: BTreeMap<&'static str, String>,
    /// The word that is in no other body, and the recipients.
    sent: Vec<(String, Vec<String>)>,
    /// That word, for each sentence that was proposed.
    proposed: BTreeMap<String, String>,
    topics: BTreeSet<String>,
    is_ending: bool,
}

impl Week {
    fn run(&mut self, args: &[&str]) -> Run {
        self.minute += 1;
        let (day, hour, minute) = (1 + self.minute / 1440, self.minute / 60 % 24, self.minute % 60);
        let now = format!("2026-06-{day:02}T{hour:02}:{minute:02}:00Z");
        Run::of(self.root.command(args).arg("--json").env("LOOM_NOW", now))
    }

    /// Sends with a body of its own, and notes who must come to see that.
    fn say(&mut self, agent: &str, args: &[&str], proposes: bool) {
        let word = format!("<{}>", self.minute);
        let sentence = format!("Do a{0} b{0} c{0}.", self.minute);
        let terms = ["--agreement", &sentence, "--mode", MAINTENANCE];
        let run = self
            .run(&[args, if proposes { &terms } else { &[] }, &["--as", agent, &word]].concat());
        let text = self.root.read(run.ok().json()[0]["path"].as_str().unwrap());
        let to = text.lines().find_map(|it| it.strip_prefix("to: ")).unwrap_or("[]");
        self.sent.push((word.clone(), serde_json::from_str(to).unwrap()));
        self.proposed.extend(proposes.then_some((sentence, word)));
    }

    fn start_thread(&mut self, agent: &'static str) {
        let others = AGENTS.into_iter().filter(|it| *it != agent && self.active.contains(it));
        let number = self.random.usize(1..4);
        let to = self.random.choose_multiple(others, number).join(",");
        let (topic, proposes) = (format!("t{}", self.minute), self.random.bool());
        self.say(agent, &["send", "--to", &to, "--topic", &topic], proposes);
        self.topics.extend(proposes.then_some(topic));
    }

    /// Takes its mail, and answers the first thing that it owes. `false` if there was none.
    fn take_turn(&mut self, agent: &'static str) -> bool {
        let first =
            [&["brief"][..], &["read"], &["wait", "--timeout", "0"]][self.random.usize(..3)];
        let runs = [first, &["wait", "--timeout", "0"]]
            .map(|it| self.run(&[it, &["--as", agent]].concat()));
        for run in &runs {
            assert!(matches!(run.code, 0 | 3) && run.stdout.chars().count() <= 10_000, "{run:?}");
            *self.shown.entry(agent).or_default() += &run.stdout;
        }
        let is_owed = |it: &Value| {
            ["awaiting-reply", "disputed", "ready-to-stamp"].iter().any(|kind| it["kind"] == *kind)
        };
        if let Some(news) = runs[1].json().into_iter().find(is_owed) {
            self.answer(agent, &news);
        }
        runs[1].code == 0
    }

    fn answer(&mut self, agent: &str, news: &Value) {
        let (path, text) = (news["path"].as_str().unwrap(), news["text"].as_str().unwrap());
        let is_proposal = text.contains("\nagreement: ");
        match if self.is_ending { 9 } else { self.random.u8(..10) } {
            _ if news["kind"] == "ready-to-stamp" => {
                _ = self.run(&["joint", path, "--as", agent]).ok()
            }
            0 | 1 if is_proposal => self.say(agent, &["send", "--reply-to", path], true),
            2 if is_proposal => self.say(agent, &["object", path], false),
            3 => self.say(agent, &["send", "--reply-to", path], false),
            4 | 5 => self.say(agent, &["ack", path], false),
            _ => _ = self.run(&["ack", path, "--as", agent]).ok(),
        }
    }

    fn live(seed: u64) -> Self {
        let root = Root::bare();
        root.init(&["--agents", &AGENTS.join(",")]);
        let (shown, sent, proposed, topics) = Default::default();
        let (random, active, successor) =
            (Rng::with_seed(seed), AGENTS.to_vec(), seed.is_multiple_of(2).then_some("EE"));
        let mut week = Self {
            root,
            random,
            minute: 0,
            active,
            successor,
            shown,
            sent,
            proposed,
            topics,
            is_ending: false,
        };
        for step in 0..STEPS {
            let agent = AGENTS[week.random.usize(..5)];
            match week.random.u8(..20) {
                _ if step == STEPS / 2 => {
                    let heir =
                        Vec::from_iter(successor.into_iter().flat_map(|it| ["--successor", it]));
                    week.run(&[&["agent", "retire", SILENT], &heir[..]].concat()).ok();
                    week.active.retain(|it| *it != SILENT);
                }
                0..5 => week.start_thread(agent),
                // It is started again on another machine.
                5 => _ = std::fs::remove_file(week.root.at(&format!(".loom/read/{agent}"))),
                _ => _ = week.take_turn(agent),
            }
        }
        week.is_ending = true;
        let mut rounds = 0..200;
        while week.active.clone().into_iter().filter(|it| week.take_turn(it)).count() > 0 {
            assert!(rounds.next().is_some(), "the mail never ends");
        }
        week.minute += 2 * 1440;
        week
    }

    /// How many keystones there are, and how many proposals lost or stalled.
    fn check(&mut self) -> [usize; 3] {
        for (word, recipients) in &self.sent {
            let author = |agent: &&str| {
                self.root
                    .snapshot()
                    .iter()
                    .any(|(path, text)| path.contains(&format!("/{agent}-")) && text.contains(word))
            };
            let readers = recipients
                .iter()
                .filter_map(|it| if it == SILENT { self.successor } else { Some(it) });
            let missed =
                Vec::from_iter(readers.filter(|it| !self.shown[it].contains(word) && !author(it)));
            assert_eq!(missed, [""; 0], "{word}");
        }
        let (rows, inbox) = (self.run(&["query"]).json(), self.run(&["inbox"]).json());
        for row in &rows {
            let word = &self.proposed[row["agreement"].as_str().unwrap()];
            let consents = row["consent_refs"].as_array().unwrap().iter().filter_map(Value::as_str);
            for name in consents.filter(|it| it.contains("-ACK-")) {
                assert!(
                    self.shown[&name[..2]].contains(word)
                        || self
                            .sent
                            .iter()
                            .any(|it| it.0 == *word && !it.1.contains(&name[..2].into())),
                    "{name}"
                );
            }
            assert_eq!(row["in_force"], true, "a loser has overturned {row}");
        }
        for topic in &self.topics {
            let is_in_inbox =
                column(&inbox, "path").iter().any(|it| it.ends_with(&format!("-{topic}.md")));
            assert!(
                is_in_inbox || column(&rows, "topic").contains(topic),
                "{topic} has come to nothing"
            );
        }
        for tip in self.run(&["open"]).json() {
            assert_eq!(tip["awaiting"], serde_json::json!(["CAPTAIN"]), "{tip}");
        }
        self.run(&["validate"]).ok();
        [rows.len(), self.proposed.len() - rows.len() - inbox.len(), inbox.len()]
    }
}

#[test]
fn every_message_arrives_and_every_thread_ends_settled_or_in_the_inbox() {
    let seeds = std::env::var("LOOM_SEEDS").map_or(4, |it| it.parse().unwrap());
    let mut totals = [0; 3];
    for seed in 0..seeds {
        println!("seed {seed}");
        let counts = Week::live(seed).check();
        totals = std::array::from_fn(|at| totals[at] + counts[at]);
    }
    assert!(totals.iter().all(|&it| it > 0), "{totals:?}");
}
