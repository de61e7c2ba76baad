use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{self, Command};
use std::sync::mpsc::{self, Receiver};
use std::{env, fs, thread};

use tempfile::tempdir;

use super::{DRAFT, install};
use crate::pinned::{FILES, Pinned, WEIGHTS};
use crate::semantic::integrity;

const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
/// A model each of whose files holds `abc`.
const TINY: Pinned = Pinned { name: "a/tiny", revision: "1f", sizes: [3; 3], sums: [ABC; 3] };

/// The method that is answered, the status, and the body of an answer that promises three bytes.
type Answer = (&'static str, u16, &'static str);

/// A server's address, and its requests in lower case.
struct Mock(String, Receiver<String>);

impl Mock {
    /// A hub that gives each of these answers once, and otherwise serves `TINY`.
    fn hub(answers: &[Answer]) -> Self {
        Self::start("http", |_| (), answers.to_vec())
    }

    fn start(scheme: &str, greet: fn(&mut TcpStream), mut answers: Vec<Answer>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("{scheme}://{}/", listener.local_addr().unwrap());
        let (log, requests) = mpsc::channel();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                greet(&mut stream);
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let request = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
                let request = request.to_lowercase();
                assert!(request.contains(" /a/tiny/resolve/1f/"), "{request}");
                let (status, length, body) = match answers.first() {
                    Some(&(method, status, body)) if request.starts_with(method) => {
                        answers.remove(0);
                        (status, 3, body)
                    }
                    _ if request.starts_with("head") => (200, 3, ""),
                    _ if request.contains("range: bytes=1-2") => (206, 2, "bc"),
                    _ => (200, 3, "abc"),
                };
                log.send(request).unwrap();
                let head = format!("HTTP/1.1 {status} X\r\nContent-Length: {length}");
                let _ = write!(stream, "{head}\r\nConnection: close\r\n\r\n{body}");
            }
        });
        Self(address, requests)
    }

    /// How many requests since the last count have this text.
    fn count(&self, text: &str) -> usize {
        self.1.try_iter().filter(|request| request.contains(text)).count()
    }
}

/// Downloads `TINY` in a process of its own, since the libraries read the environment.
fn download(hub: &str, cache: &Path, variables: &[(&str, &str)]) -> Result<(), String> {
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--nocapture", "downloads_at_once_fetch_each_file_once"]).env_clear();
    child.env("CHILD_CACHE", cache).env("HOME", cache).env("HF_ENDPOINT", hub);
    let output = child.envs(variables.iter().copied()).output().unwrap();
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr).unwrap());
    }
    assert_eq!(FILES.map(|file| fs::read_to_string(cache.join(file)).unwrap()), ["abc"; 3]);
    Ok(())
}

#[test]
fn downloads_at_once_fetch_each_file_once() {
    // This test is also where the process that `download` starts does its work.
    if let Some(cache) = env::var_os("CHILD_CACHE") {
        let result = install(&TINY, cache.as_ref(), None, true);
        let result = result.map_err(|error| eprintln!("{error}; {}", error.help));
        process::exit(result.is_err().into());
    }
    let (cache, hub) = (tempdir().unwrap(), Mock::hub(&[]));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| download(&hub.0, cache.path(), &[]).unwrap());
        }
    });
    assert_eq!(hub.count("get "), 3);
    assert!(!cache.path().join(DRAFT).exists());
}

#[test]
fn a_busy_hub_is_asked_again_and_a_broken_connection_is_resumed() {
    let hub =
        Mock::hub(&[("head", 429, ""), ("get", 429, ""), ("get", 503, ""), ("get", 200, "a")]);
    download(&hub.0, tempdir().unwrap().path(), &[]).unwrap();
    assert_eq!(hub.count("range: bytes=1-2"), 1);
}

#[test]
fn the_next_run_resumes_a_draft_or_replaces_a_wrong_one() {
    let (cache, hub) = (tempdir().unwrap(), Mock::hub(&[("get", 200, "a"), ("get", 200, "")]));
    download(&hub.0, cache.path(), &[]).unwrap_err();
    assert_eq!(hub.count("get "), 2);
    download(&hub.0, cache.path(), &[]).unwrap();
    assert_eq!(hub.count("range: bytes=1-2"), 1);
    for draft in ["x", "longer than the file"] {
        fs::remove_file(cache.path().join(WEIGHTS)).unwrap();
        fs::write(cache.path().join(DRAFT), draft).unwrap();
        download(&hub.0, cache.path(), &[]).unwrap();
    }
}

#[test]
fn a_failed_download_names_its_cause_and_remedy_and_keeps_no_wrong_byte() {
    for (answers, variable, cause, remedy) in [
        (&[("get", 200, "abd")][..], None, "SHA-256", "HF_ENDPOINT"),
        (&[("head", 404, "")], None, "not found", "HF_ENDPOINT"),
        (&[("head", 401, "")], None, "Authentication", "HF_TOKEN"),
        (&[("head", 429, ""); 6], None, "Rate limited", "few minutes"),
        (&[], Some(("SSL_CERT_FILE", "/dev/null")), "certificates", "SSL_CERT_FILE"),
    ] {
        let (cache, hub) = (tempdir().unwrap(), Mock::hub(answers));
        let error = download(&hub.0, cache.path(), variable.as_slice()).unwrap_err();
        assert!(error.contains(cause) && error.contains(remedy), "{error}");
        let mut left = fs::read_dir(cache.path()).unwrap().flatten();
        assert!(left.all(|file| file.metadata().unwrap().len() == 0));
    }
}

#[test]
fn the_token_is_sent() {
    let hub = Mock::hub(&[]);
    download(&hub.0, tempdir().unwrap().path(), &[("HF_TOKEN", "hf_x")]).unwrap();
    assert_eq!(hub.count("authorization: bearer hf_x"), 6);
}

#[test]
fn offline_the_hub_is_not_asked_and_a_cache_of_plain_files_serves() {
    let (cache, hub, offline) = (tempdir().unwrap(), Mock::hub(&[]), [("HF_HUB_OFFLINE", "1")]);
    let error = download(&hub.0, cache.path(), &offline).unwrap_err();
    assert!(error.contains("HF_HUB_OFFLINE") && error.contains("--from"), "{error}");
    write_tiny(cache.path());
    download(&hub.0, cache.path(), &offline).unwrap();
    assert_eq!(hub.count(""), 0);
}

#[test]
fn a_socks_proxy_is_used_unless_no_proxy_names_the_hub() {
    let greet = |stream: &mut TcpStream| {
        // The client offers to send no password, and then asks for an IPv4 address and a port.
        stream.read_exact(&mut [0; 3]).unwrap();
        stream.write_all(&[5, 0]).unwrap();
        let mut request = [0; 10];
        stream.read_exact(&mut request).unwrap();
        assert_eq!(request[..8], [5, 1, 0, 1, 127, 0, 0, 1]);
        stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
    };
    let (hub, proxy) = (Mock::hub(&[]), Mock::start("socks5h", greet, Vec::new()));
    for (exempt, expected) in [("", (0, 3)), ("127.0.0.1", (3, 0))] {
        let variables = [("ALL_PROXY", proxy.0.as_str()), ("NO_PROXY", exempt)];
        download(&hub.0, tempdir().unwrap().path(), &variables).unwrap();
        assert_eq!((hub.count("get "), proxy.count("get ")), expected);
    }
}

#[test]
fn a_file_damaged_in_the_cache_is_found_and_fetched_again() {
    let (cache, hub) = (tempdir().unwrap(), Mock::hub(&[]));
    download(&hub.0, cache.path(), &[("HF_HUB_OFFLINE", "0")]).unwrap();
    assert_eq!((integrity::check(&TINY, cache.path()), hub.count("get ")), (Ok(()), 3));
    let (weights, other) = (cache.path().join(WEIGHTS), cache.path().join("other"));
    fs::write(&other, "abd").unwrap();
    fs::rename(other, weights).unwrap();
    assert_eq!(integrity::check(&TINY, cache.path()).unwrap_err().0, WEIGHTS);
    download(&hub.0, cache.path(), &[]).unwrap();
    assert_eq!((integrity::check(&TINY, cache.path()), hub.count("get ")), (Ok(()), 1));
}

fn write_tiny(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    FILES.iter().for_each(|file| fs::write(folder.join(file), "abc").unwrap());
}

#[test]
fn a_model_is_taken_from_a_folder_in_any_layout() {
    let take = |from: &Path| {
        let cache = tempdir().unwrap();
        install(&TINY, cache.path(), Some(from), true)
            .map(|()| fs::read_to_string(cache.path().join(WEIGHTS)).unwrap())
    };
    for place in
        ["", "a/tiny", "tiny", "models--a--tiny/snapshots/1f", "hub/models--a--tiny/snapshots/2e"]
    {
        let from = tempdir().unwrap();
        assert!(take(from.path()).unwrap_err().message.contains("does not hold"));
        write_tiny(&from.path().join(place));
        assert_eq!(take(from.path()).unwrap(), "abc");
        fs::write(from.path().join(place).join(WEIGHTS), "abd").unwrap();
        assert!(take(from.path()).unwrap_err().message.contains("SHA-256"));
    }
}
