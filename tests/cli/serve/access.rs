//! What the server refuses.

use serde_json::json;

use super::*;

const READS: [&str; 14] = [
    "/api/digest",
    "/api/keys",
    "/",
    "/assets/x/main.js",
    "/api/summary",
    "/api/changes",
    "/api/inbox",
    "/api/threads",
    "/api/thread",
    "/api/keystones",
    "/api/keystone",
    "/api/signals",
    "/api/document",
    "/api/file",
];
const WRITES: [&str; 8] = [
    "/api/dismiss",
    "/api/decide",
    "/api/send",
    "/api/enrol",
    "/api/touch",
    "/api/seal",
    "/api/void",
    "/api/answer",
];

/// A server with one pending item, and a body that would answer it on any route.
fn pending() -> (Root, Server, Value) {
    let root = Root::new();
    root.agree(0, "gap", "BOW owns the gaps.", DIRECTION, &[]);
    root.loom(&["weave"]).ok();
    let server = root.serve(&[]);
    let item = server.get("/api/inbox")["items"][0].take();
    let body = json!({"id": item["id"], "digest": item["digest"], "reason": "No.", "item": item["id"], "text": "Why?"});
    (root, server, body)
}

#[test]
fn every_route_needs_the_captains_token() {
    let (root, server, body) = pending();
    let before = root.snapshot();
    for token in ["", "wrong", &server.token[..63], &format!("{}0", server.token)] {
        for target in READS {
            assert_eq!(
                server.request(&format!("{target}?token={token}"), token, &[], None).status,
                401,
                "{target}"
            );
        }
        for target in WRITES {
            assert_eq!(server.request(target, token, &[], Some(&body.to_string())).status, 401);
        }
    }
    // An address may be logged, so the API takes no token there.
    let in_address = format!("/api/seal?token={}", server.token);
    assert_eq!(server.request(&in_address, "", &[], Some(&body.to_string())).status, 401);
    assert_eq!(root.snapshot(), before);
    assert!(!before.values().any(|text| text.contains(&server.token)));
    assert_ne!(root.serve(&[]).token, server.token);
}

#[test]
fn the_link_opens_the_page_under_a_strict_policy() {
    let (_root, server, _) = pending();
    let page = server.request(&format!("/?token={}", server.token), "", &[], None);
    assert!(page.status == 200 && page.headers.contains("default-src 'none'; script-src 'self'"));
    assert!(!page.headers.contains("unsafe") && !page.headers.contains("set-cookie"));
    let script = format!("/assets/{}/main.js", server.token);
    assert!(page.text().contains(&script));
    assert_eq!(server.request(&script, "", &[], None).status, 200);
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_token() {
    let (root, server, body) = pending();
    let (own, port) = (&server.address, server.address.rsplit(':').next().unwrap());
    for header in [
        format!("Host: example.com:{port}"),
        format!("Host: localhost.example.com:{port}"),
        "Host: 127.0.0.1:1".into(),
        "Host: 127.0.0.1".into(),
        "Origin: https://example.com".into(),
        "Origin: http://127.0.0.1:1".into(),
        format!("Origin: http://{own}.example.com"),
        "Origin: null".into(),
    ] {
        let seal = server.request("/api/seal", &server.token, &[&header], Some(&body.to_string()));
        let card = server.request("/.well-known/agent-card.json", "", &[&header], None);
        assert_eq!((seal.status, card.status), (403, 403), "{header}");
    }
    assert_eq!(server.raw(b"GET /api/inbox HTTP/1.0\r\n\r\n").status, 403);
    assert_eq!(root.rows().len(), 0);
    let headers = [format!("Host: localhost:{port}"), format!("Origin: http://localhost:{port}")];
    let sealed = server.request(
        "/api/seal",
        &server.token,
        &[&headers[0], &headers[1]],
        Some(&body.to_string()),
    );
    assert_eq!((sealed.status, root.rows().len()), (200, 1));
}

#[test]
fn no_path_leads_out_of_coord_and_the_inbox() {
    let (root, server, _) = pending();
    for path in
        ["secret.md", "../outside.md", "_captain/plans.md", "coord-old/x.md", "coord/.git/config"]
    {
        root.write(path, "the secret");
    }
    std::os::unix::fs::symlink(root.at("secret.md"), root.at("coord/link.md")).unwrap();
    std::os::unix::fs::symlink(&root.path, root.at("coord/up")).unwrap();
    let absolute = root.at("secret.md").display().to_string();
    for path in [
        "secret.md",
        "coord/../secret.md",
        "coord/%2e%2e/secret.md",
        "coord/..%2f..%2foutside.md",
        "coord\\..\\secret.md",
        "_captain/plans.md",
        "coord-old/x.md",
        "coord/.git/config",
        "coord/link.md",
        "coord/up/secret.md",
        "coord/up/../secret.md",
        "coord/x%00.md",
        "coord",
        "",
        LEDGER,
        &absolute,
    ] {
        for route in
            ["/api/file?path=", "/api/document?path=", &format!("/assets/{}/../../", server.token)]
        {
            let response = server.request(&format!("{route}{path}"), &server.token, &[], None);
            assert!(matches!(response.status, 400 | 404), "{route}{path}: {}", response.status);
            assert!(!response.text().contains("the secret"));
        }
    }
}

#[test]
fn an_agents_svg_or_html_is_only_ever_a_download() {
    let (root, server, _) = pending();
    for name in ["x.svg", "x.html", "x.js"] {
        root.write(&format!("{PAIR}/{name}"), "<script>x()</script>");
        let file =
            server.request(&format!("/api/file?path={PAIR}/{name}"), &server.token, &[], None);
        assert!(
            ["attachment", "sandbox", "nosniff"].iter().all(|it| file.headers.contains(it)),
            "{}",
            file.headers
        );
        let shown = server.get(&format!("/api/document?path={PAIR}/{name}"));
        assert!(shown["html"].as_str().unwrap().contains("&lt;script&gt;"));
    }
}

#[test]
fn an_oversized_body_is_refused_whether_or_not_it_says_its_length() {
    let (root, server, _) = pending();
    for target in ["/api/seal", "/a2a"] {
        let head = format!(
            "POST {target} HTTP/1.1\r\nHost: {}\r\nAuthorization: Bearer {}\r\n",
            server.address, server.token
        );
        assert_eq!(
            server.raw(format!("{head}Content-Length: 1048577\r\n\r\n").as_bytes()).status,
            413
        );
        let chunk = format!("100001\r\n{}\r\n0\r\n\r\n", " ".repeat(0x100001));
        assert_eq!(
            server
                .raw(format!("{head}Transfer-Encoding: chunked\r\n\r\n{chunk}").as_bytes())
                .status,
            413
        );
    }
    assert_eq!(server.request("/api/seal", &server.token, &[], Some("{")).status, 400);
    assert_eq!(root.rows().len(), 0);
}

#[test]
fn open_streams_are_limited_and_a_closed_one_frees_its_place() {
    let (_root, server, _) = pending();
    let open = || server.request("/api/changes", &server.token, &[], None);
    let mut streams: Vec<Response> = (0..16).map(|_| open()).collect();
    assert!(streams.iter().all(|stream| stream.status == 200));
    assert_eq!(open().status, 429);
    streams.pop();
    eventually("there is room again", || open().status == 200);
}
