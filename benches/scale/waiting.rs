//! Twenty agents in `loom wait`: at rest, and when one of them is written to.

use std::path::Path;
use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use crate::daemon::cpu_time;
use crate::support::{command, loom, quantile, run, time};
use crate::{Bench, Line, roots};

const AGENTS: usize = 20;

/// An agent that has read all its mail, and waits for more.
fn waiting(root: &Path, agent: &str) -> Child {
    run(root, &loom(), &["read", "--all", "--as", agent]);
    command(root, &loom(), &["wait", "--as", agent]).spawn().unwrap()
}

pub fn wait(bench: &Bench, files: usize) -> Vec<Line> {
    let root = bench.scratch(files);
    let pairs = Vec::from_iter((0..AGENTS).map(roots::parties));
    let mut waiters = Vec::from_iter(pairs.iter().map(|it| waiting(&root, &it[1])));
    sleep(Duration::from_secs(if bench.is_tenfold { 40 } else { 8 }));
    let used = |all: &[Child]| all.iter().map(cpu_time).sum::<f64>();
    let before = used(&waiters);
    sleep(Duration::from_secs(10));
    let idle = used(&waiters) - before;
    let wake = |turn: usize| {
        let ([from, to], topic) = (&pairs[turn], format!("wake{turn}"));
        assert!(waiters.iter_mut().all(|it| it.try_wait().unwrap().is_none()));
        let taken = time(|| {
            run(&root, &loom(), &["send", "--as", from, "--to", to, "--topic", &topic, "Hello."]);
            assert!(waiters[turn].wait().unwrap().success());
        });
        let name = root.join(format!("coord/{from}-{to}")).read_dir().unwrap().flatten();
        let name = name
            .map(|it| it.file_name().into_string().unwrap())
            .find(|it| it.ends_with(&format!("{topic}.md")));
        run(&root, &loom(), &["ack", "--as", to, &name.unwrap()]);
        waiters[turn] = waiting(&root, to);
        sleep(Duration::from_secs(if bench.is_tenfold { 5 } else { 1 }));
        taken
    };
    let woken = quantile((0..bench.runs(9)).map(wake).collect(), 0.5);
    for mut waiter in waiters {
        waiter.kill().and_then(|()| waiter.wait()).unwrap();
    }
    vec![
        Line::new("from the start of `send` until one of 20 `wait`s has ended", woken),
        Line::new("the CPU of all 20 in 10 idle seconds", idle),
    ]
}
