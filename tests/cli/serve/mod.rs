//! `loom serve`, through a plain socket, so that a request can be anything.

mod a2a;
mod a2a_holding;
mod access;
mod page;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::support::*;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Server {
    child: Child,
    /// Such as `127.0.0.1:7878`.
    pub address: String,
    /// The Captain's.
    pub token: String,
}

/// A response whose body is read as it comes.
pub struct Response {
    pub status: u16,
    /// In lower case.
    pub headers: String,
    body: BufReader<TcpStream>,
}

impl Root {
    pub fn serve(&self, args: &[&str]) -> Server {
        let mut command = self.command(&["serve", "--port", "0"]);
        let mut child =
            command.args(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let link = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (address, token) = link.trim_start_matches("http://").split_once("/?token=").unwrap();
        Server { child, address: address.into(), token: token.into() }
    }
}

impl Server {
    /// Sends these bytes as they are.
    pub fn raw(&self, request: &[u8]) -> Response {
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        // The server may refuse before it has read everything.
        let _ = socket.write_all(request);
        let mut body = BufReader::new(socket);
        let lines = body.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let headers = lines.collect::<Vec<_>>().join("\n").to_lowercase();
        Response { status: headers[9..12].parse().unwrap(), headers, body }
    }

    /// A GET, or with a body a POST. HTTP/1.0 keeps the answer out of chunks.
    pub fn request(
        &self,
        target: &str,
        token: &str,
        headers: &[&str],
        body: Option<&str>,
    ) -> Response {
        let method = if body.is_some() { "POST" } else { "GET" };
        let mut lines = vec![format!("{method} {target} HTTP/1.0")];
        lines.extend(headers.iter().map(|line| line.to_string()));
        if !headers.iter().any(|line| line.starts_with("Host:")) {
            lines.push(format!("Host: {}", self.address));
        }
        lines.extend((!token.is_empty()).then(|| format!("Authorization: Bearer {token}")));
        lines.extend(
            body.map(|it| {
                format!("Content-Type: application/json\r\nContent-Length: {}", it.len())
            }),
        );
        self.raw(format!("{}\r\n\r\n{}", lines.join("\r\n"), body.unwrap_or_default()).as_bytes())
    }

    /// What the Captain gets from a route.
    #[track_caller]
    pub fn get(&self, target: &str) -> Value {
        let response = self.request(target, &self.token, &[], None);
        assert!(response.status == 200, "{target}: {}", response.text());
        response.json()
    }

    pub fn post(&self, target: &str, body: &Value) -> Response {
        self.request(target, &self.token, &[], Some(&body.to_string()))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Response {
    pub fn text(self) -> String {
        std::io::read_to_string(self.body).unwrap()
    }

    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// The data of the next server-sent event. `None` once the stream has ended.
    pub fn event(&mut self) -> Option<String> {
        let mut lines = self.body.by_ref().lines().map(Result::unwrap);
        lines.find_map(|line| Some(line.strip_prefix("data:")?.trim().to_owned()))
    }
}
