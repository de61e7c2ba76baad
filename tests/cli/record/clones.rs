//! Five daemons on one remote, under kills, lost races and spells offline. `LOOM_STEPS` sets how long.

use rustix::process::Signal;

use super::*;

const CLONES: [&str; 5] = ["a", "b", "c", "d", "e"];

#[test]
fn five_clones_converge_with_no_conflict_and_nothing_lost() {
    let steps = std::env::var("LOOM_STEPS").map_or(40, |it| it.parse().unwrap());
    let (place, mut random) = (Place::new(), fastrand::Rng::with_seed(15));
    place.sh("team; for it in c d e; do git clone -q ../remote.git ../$it; done
        for it in a b c d e; do cd ../$it; ln -s remote.git ../$it.git; git remote set-url origin ../$it.git; done");
    let start = |clone: &str| place.watch(clone, &["--sync", "--sync-every", "0.5"]);
    let (mut daemons, mut agreed, mut sent) = (CLONES.map(start), 1, 0);
    for step in 0..steps {
        let at = random.usize(..CLONES.len());
        let clone = CLONES[at];
        match random.u8(..10) {
            0..4 => {
                place.sh(&format!("cd {clone}; agree t{step} 'Rule{step} holds{step}.'"));
                agreed += 1;
            }
            4..6 => {
                place.sh(&format!("cd {clone}; message coord/room/CAT-MSG-$S-n{step}.md null"));
                sent += 1;
            }
            6..9 => {
                daemons[at].signal(Signal::KILL);
                daemons[at].stop();
                daemons[at] = start(clone);
            }
            _ => {
                _ = place.sh(&format!("rm {clone}.git 2>/dev/null || ln -s remote.git {clone}.git"))
            }
        }
    }
    place.sh("for it in a b c d e; do ln -sfn remote.git $it.git; done");
    let is_whole = format!(
        r#"for it in a b c d e; do (cd $it
        is "$(git -C ../remote.git rev-parse loom)" git rev-parse loom; is '' git -C .git/loom/record status --short
        is {agreed} loom query --in-force --count; is {sent} sh -c 'ls coord/room | wc -l'); done"#
    );
    daemons[0].until("all have the same", || place.holds(&is_whole));
    place.sh("for it in a b c d e; do (cd $it; loom verify; loom validate --strict; is '' git status --short); done");
    for log in daemons.iter().map(Watcher::log) {
        assert!(!log.contains("not sent") && !log.contains("not taken"), "{log}");
    }
}
