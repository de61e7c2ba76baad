//! Each shortcut, held to the long way on roots that change at random.

use fastrand::Rng;
use loom_format::{Role, path};
use loom_judge::{Backlog, Files, findings};

use crate::root::Root;

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// One step for [`Root::run`]. A file cites only files of its own slug.
fn random_step(random: &mut Rng, root: &Root, number: usize, topics: &[&str]) -> String {
    let slug = pick(random, topics);
    let near = Vec::from_iter(root.texts.keys().filter(|it| it.contains(&format!("-{slug}"))));
    let any =
        |random: &mut Rng| random.choice(&near).map_or("null", |it| path::name(it)).to_owned();
    let with_role = |random: &mut Rng, role: Role| {
        let ids = near
            .iter()
            .filter_map(|it| root.files.at(it))
            .filter(|&id| root.files[id].role == role);
        random.choice(Vec::from_iter(ids)).map_or("null".into(), |id| root.files[id].name.clone())
    };
    let (one, other, joint) = (any(random), any(random), with_role(random, Role::Joint));
    let who = pick(random, &["AZL", "BOW", "CYR"]);
    let name =
        |head: &str| format!("{head}-A000-05-23-{:02}-{:02}-{slug}.md", number / 60, number % 60);
    let sentence = format!("agreement: Do {}.", random.u8(..12));
    let mode = pick(random, &["course-maintenance", "direction-change", "direction-change"]);
    let more = pick(random, &["", "", "", "; topic: shared", "; tools: [shell]"]);
    let cited = pick(random, &["null", &one, &joint]).to_owned();
    let proposal = format!("{} < {cited}; to: [BOW, CYR]; {sentence}", name("AZL-MSG"));
    match random.u8(..20) {
        0..5 => format!(
            "{proposal}\n{} < {}; by: BOW; {sentence}; mode: {mode}{more}",
            name("AZL-BOW-COORD"),
            name("AZL-MSG")
        ),
        5..7 => proposal,
        7..9 => format!("{} < {one}", name(&format!("{who}-ACK"))),
        9 => format!("{} < [{one}, {other}]; {sentence}", name(&format!("{who}-ACK"))),
        10..12 => format!("{} < {one}", name(&format!("{who}-OBJECT"))),
        12 => format!("{} < {one}", name(&format!("{who}-HOLD"))),
        13 => format!("{} < {one}; withdraws: {one}", name(&format!("{who}-MSG"))),
        14 | 15 => format!("{} < {}", name("CAPTAIN-SEAL"), pick(random, &[&joint, &one])),
        16 => format!("{} < {joint}; {sentence}", name("CAPTAIN-VOID")),
        17 => format!("{} < null; to: [BOW]; a2a_skill: dispatch", name("AZL-TASK")),
        _ => random.choice(&near).map(|path| format!("rm {path}")).unwrap_or_default(),
    }
}

#[test]
fn judging_only_the_changes_gives_the_plan_and_the_receipts_of_the_whole() {
    let mut spared = 0;
    for seed in 0..6 {
        let (mut random, mut backlog) = (Rng::with_seed(seed), Backlog::default());
        let mut root = Root::of(if seed % 2 == 0 { "yaml drift: {}" } else { "" });
        for number in 0..40 {
            let step = random_step(&mut random, &root, number, &["aa", "bb", "cc", "dd", "ee"]);
            root.run(&step);
            loop {
                let changes = root.files.take_changes();
                backlog.catch_up(root.inputs(), changes);
                let (part, whole) = (backlog.judge_changes(root.inputs(), &[]), root.judge());
                let due = root.due(&part);
                assert_eq!(
                    format!("{due:?}"),
                    format!("{:?}", root.due(&whole)),
                    "seed {seed}: {step}"
                );
                spared += whole.judged().len() - part.judged().len();
                if due.0.is_empty() && due.1.is_empty() && due.2.is_empty() {
                    break backlog.rest(&part);
                }
                drop((part, whole));
                root.apply(due);
            }
        }
    }
    assert!(spared > 100, "only {spared} judgements of a joint were spared");
}

#[test]
fn files_that_are_known_by_their_stubs_are_judged_like_those_that_were_read() {
    for seed in 0..10 {
        let (mut random, mut root) = (Rng::with_seed(seed), Root::of(""));
        for number in 0..40 {
            root.run(&random_step(&mut random, &root, number, &["aa", "bb"]));
            root.run(if random.u8(..8) == 0 { "weave" } else { "" });
        }
        let answers = |root: &Root| {
            let judgement = root.judge();
            format!("{:?} {:?}", root.due(&judgement), findings::all(&judgement))
        };
        let (expected, read) = (answers(&root), std::mem::take(&mut root.files));
        let stubs = Vec::from_iter(read.all().map(|id| (read.path(id).to_owned(), read.stub(id))));
        root.files =
            Files::deferring(Box::new(move |path| read[read.at(path).unwrap()].clone()), 0);
        stubs.into_iter().for_each(|(path, stub)| _ = root.files.defer(path, stub));
        assert_eq!(answers(&root), expected, "seed {seed}");
    }
}
