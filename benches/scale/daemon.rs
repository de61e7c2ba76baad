//! The daemon: one drop at a time, at rest, and in a burst.

use std::fs;
use std::path::Path;
use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use crate::roots::Thread;
use crate::support::{Daemon, quantile, time};
use crate::{Bench, Line};

/// The CPU time that all of a process's threads have used, in milliseconds.
pub fn cpu_time(process: &Child) -> f64 {
    let threads = fs::read_dir(format!("/proc/{}/task", process.id())).unwrap().flatten();
    let used = |thread: fs::DirEntry| -> Option<f64> {
        fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse().ok()
    };
    threads.filter_map(used).sum::<f64>() / 1e6
}

/// The times from writing a joint until its row is synced.
fn drops(root: &Path, daemon: &mut Daemon, numbers: std::ops::Range<usize>) -> Vec<f64> {
    let drop = |number: usize| {
        let (path, text) = Thread { number, is_routine: true }.write_up_to_joint(root, 3);
        sleep(Duration::from_millis(25));
        time(|| {
            fs::write(path, text).unwrap();
            daemon.await_ratified();
        })
    };
    numbers.map(drop).collect()
}

pub fn drop(bench: &Bench, files: usize) -> Vec<Line> {
    let count = bench.runs(201);
    let empty = bench.scratch(0);
    let on_empty = quantile(drops(&empty, &mut Daemon::start(&empty, &[]), 0..count), 0.5);
    let root = bench.scratch(files);
    let mut daemon = Daemon::start(&root, &[]);
    let times = drops(&root, &mut daemon, files..files + count);
    let median = Line::new("drop to synced row, median", quantile(times.clone(), 0.5));
    let median = median.beside("on an empty root", on_empty).memory(daemon.memory("VmHWM"));
    if bench.is_tenfold {
        return vec![median];
    }
    let before = daemon.memory("VmRSS");
    drops(&root, &mut daemon, files + count..files + 2 * count);
    sleep(Duration::from_secs(2));
    let (grown, used) = (daemon.memory("VmRSS") - before, cpu_time(&daemon.child));
    sleep(Duration::from_secs(10));
    vec![
        median,
        Line::new("the same, 99th percentile", quantile(times, 0.99)),
        Line::new("the daemon's CPU in 10 idle seconds", cpu_time(&daemon.child) - used)
            .remark(format!("{grown:+.1} MB after {count} more drops")),
    ]
}

pub fn pending(bench: &Bench, items: usize) -> Vec<Line> {
    let median = |items: usize| {
        let root = bench.scratch(0);
        for number in 0..items {
            let (path, text) = Thread { number, is_routine: true }.write_up_to_joint(&root, 3);
            fs::write(path, text.replace("course-maintenance", "direction-change")).unwrap();
        }
        let mut daemon = Daemon::start(&root, &[]);
        assert_eq!(
            fs::read_dir(root.join("captain_inbox")).unwrap().flatten().filter(is_notice).count(),
            items
        );
        quantile(drops(&root, &mut daemon, items..items + bench.runs(201)), 0.5)
    };
    vec![Line::new("drop to synced row, median", median(items)).beside("with none", median(0))]
}

fn is_notice(entry: &fs::DirEntry) -> bool {
    entry.file_name().to_string_lossy().starts_with("AXM-INBOX-")
}

pub fn burst(bench: &Bench, joints: usize) -> Vec<Line> {
    let root = bench.scratch(0);
    let write = |number| Thread { number, is_routine: true }.write_up_to_joint(&root, 3);
    let waiting: Vec<_> = (0..joints).map(write).collect();
    let mut daemon = Daemon::start(&root, &[]);
    let taken = time(|| {
        std::thread::scope(|scope| {
            scope.spawn(|| waiting.iter().for_each(|(path, text)| fs::write(path, text).unwrap()));
            (0..joints).for_each(|_| daemon.await_ratified());
        });
    });
    let rows = fs::read_to_string(root.join("keystones/keystones.jsonl")).unwrap().lines().count();
    assert_eq!(rows, joints);
    let rate = format!("{:.0} keystones a second, none lost", joints as f64 / taken * 1e3);
    vec![Line::new("a burst of joints", taken).remark(rate)]
}
