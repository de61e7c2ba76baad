//! The units, and what the daemon tells its service manager.

use std::fs;
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::time::Duration;

use crate::support::*;

fn analyze(args: &[&str], unit: &Path) -> Run {
    let scratch = Root::bare();
    let mut command = program("systemd-analyze", &scratch.path);
    command.env("HOME", &scratch.path).env("XDG_RUNTIME_DIR", &scratch.path);
    Run::of(command.args(args).arg(unit))
}

/// A setting that systemd ignores is only a warning, so nothing may be said of the unit at all.
#[track_caller]
fn verify(manager: &str, unit: &Path) {
    let run = analyze(&[manager, "verify", "--recursive-errors=no"], unit).ok();
    assert!(!run.stderr.contains("loom"), "{run:?}");
}

#[test]
#[ignore = "needs systemd-analyze"]
fn the_shipped_units_verify() {
    verify("--user", &project("systemd/loom.service"));
    verify("--system", &project("systemd/loom@.service"));
}

#[test]
#[ignore = "needs systemd-analyze"]
fn the_system_unit_is_exposed_less_than_two_in_ten() {
    let args = ["security", "--offline=true", "--threshold=19"];
    let run = analyze(&args, &project("systemd/loom@.service")).ok();
    println!("{}", run.stdout.lines().find(|line| line.contains("Overall exposure")).unwrap());
}

#[test]
#[ignore = "needs systemd-analyze"]
fn an_installed_unit_verifies_whatever_its_root_is_called() {
    for (folder, escaped) in [("plain", "plain"), ("my weave 100%z", "my weave 100%%z")] {
        let home = Root::bare();
        home.loom(&["init", folder]).ok();
        let service = |verb| {
            let mut command = home.command(&["service", verb, "--json", "--root", folder]);
            Run::of(command.env("HOME", &home.path)).ok().json().remove(0)
        };
        let installed = service("install");
        let unit = Path::new(installed["path"].as_str().unwrap());
        assert_eq!(unit.parent().unwrap(), home.at(".config/systemd/user"));
        verify("--user", unit);
        let (text, root) = (fs::read_to_string(unit).unwrap(), home.at(escaped));
        assert!(text.contains(&format!("watch --root \"{}\"\n", root.display())), "{text}");
        assert!(text.contains(&format!("ReadWritePaths=\"{}\" ", root.display())), "{text}");
        assert!(service("uninstall")["action"] == "removed" && !unit.exists());
    }
}

#[test]
fn it_is_ready_after_its_first_pass_and_then_feeds_the_watchdog() {
    let root = Root::new();
    for at in 0..100 {
        root.agree(at, &format!("gap{at}"), &format!("Number {at}."), MAINTENANCE, &[]);
    }
    let socket = UnixDatagram::bind(root.at("../notify")).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let next = || {
        let mut bytes = [0; 256];
        let length = socket.recv(&mut bytes).unwrap();
        String::from_utf8_lossy(&bytes[..length]).lines().next().unwrap().to_owned()
    };
    let mut command = program("sh", &root.path);
    command.args(["-c", "WATCHDOG_PID=$$ exec loom watch"]);
    command.env("NOTIFY_SOCKET", root.at("../notify")).env("WATCHDOG_USEC", "150000");
    let watcher = std::thread::scope(|scope| {
        let starting = scope.spawn(|| Watcher::start(&mut command));
        assert_eq!((next().as_str(), root.rows().len()), ("READY=1", 100));
        starting.join().unwrap()
    });
    assert_eq!([next(), next(), next()], ["WATCHDOG=1"; 3]);
    watcher.signal(rustix::process::Signal::TERM);
    assert_eq!(std::iter::repeat_with(next).find(|it| it != "WATCHDOG=1").unwrap(), "STOPPING=1");
}
