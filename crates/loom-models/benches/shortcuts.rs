//! What each of the models' hand-written shortcuts gains over the libraries alone.
//!
//! `cargo bench --features semantic --bench shortcuts` runs each choice of them in processes of its
//! own, in turns. It prints medians of CPU time and of peak memory, and their ratios to loom's.

use std::process::Command;
use std::{array, env, mem};

use loom_models::{EMBEDDING, NLI, Shortcuts, Source, fetch, load_with};

const ROUNDS: usize = 5;
const CHOICES: [(&str, Shortcuts); 4] = [
    ("both, as in loom", Shortcuts::ALL),
    ("without `word_rows`", Shortcuts { word_rows: false, ..Shortcuts::ALL }),
    ("without `near_distances`", Shortcuts { near_distances: false, ..Shortcuts::ALL }),
    ("neither", Shortcuts::NONE),
];

/// The CPU time of this process so far in milliseconds, and its peak memory in MB.
fn usage() -> (f64, f64) {
    // SAFETY: `rusage` holds only integers, and `getrusage` writes nothing else.
    let usage = unsafe {
        let mut usage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let time = |time: libc::timeval| time.tv_sec as f64 * 1e3 + time.tv_usec as f64 / 1e3;
    (time(usage.ru_utime) + time(usage.ru_stime), usage.ru_maxrss as f64 / 1024.0)
}

fn sentence(number: usize) -> String {
    let thing = ["access logs", "backups", "metrics", "crash dumps", "receipts"][number % 5];
    format!("The billing service {number} must keep its {thing} for {} days.", number % 83 + 2)
}

/// A joint is one embedding and three inferences, asked one at a time as the guard asks them.
fn measure(shortcuts: Shortcuts) -> [f64; 3] {
    let [embedding, nli] = [EMBEDDING, NLI].map(|name| Source::Named(name.into()));
    let models = load_with(&embedding, &nli, shortcuts).unwrap();
    let joint = |number| {
        models.embed(&[&sentence(number)]).unwrap();
        for other in 1..=3 {
            models.infer(&[(&sentence(number), &sentence(number + other))]).unwrap();
        }
    };
    joint(0);
    let (first, _) = usage();
    (1..=3).for_each(joint);
    let (later, memory) = usage();
    [first, (later - first) / 3.0, memory]
}

fn main() {
    if let Some(choice) = env::args().nth(1).and_then(|choice| choice.parse::<usize>().ok()) {
        return println!("{:?}", measure(CHOICES[choice].1));
    }
    for name in [EMBEDDING, NLI] {
        fetch(name, None, false).unwrap();
    }
    let run = |choice: usize| -> [f64; 3] {
        let output = Command::new(env::current_exe().unwrap()).arg(choice.to_string()).output();
        serde_json::from_slice(&output.unwrap().stdout).unwrap()
    };
    let rounds: [[_; CHOICES.len()]; ROUNDS] = array::from_fn(|_| array::from_fn(run));
    let median = |choice: usize, figure: usize| {
        let mut all = rounds.map(|round| round[choice][figure]);
        all.sort_by(f64::total_cmp);
        all[ROUNDS / 2]
    };
    println!("| shortcuts | load and first joint, ms | later joint, ms | MB |");
    println!("|---|---|---|---|");
    for (choice, (name, _)) in CHOICES.iter().enumerate() {
        let cell =
            |n| format!("{:.0} ({:.1} ×)", median(choice, n), median(choice, n) / median(0, n));
        println!("| {name} | {} |", [0, 1, 2].map(cell).join(" | "));
    }
}
