//! The page's files, which are part of the binary.

/// `{{assets}}` in it stands for the address of the others.
pub(super) const INDEX: &str = include_str!("assets/index.html");

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "actions.js",
    "api.js",
    "diff.js",
    "dom.js",
    "file.js",
    "frame.js",
    "icon.svg",
    "inbox.css",
    "inbox.js",
    "item.js",
    "keys.js",
    "keystone.js",
    "keystones.js",
    "lanes.js",
    "listing.js",
    "live.js",
    "main.js",
    "markdown.js",
    "marks.js",
    "page.css",
    "plot.js",
    "route.js",
    "signals.js",
    "text.js",
    "thread.js",
    "threads.js",
    "weave.css",
    "widgets.js",
];

/// A file's media type and text.
pub(super) fn find(name: &str) -> Option<(&'static str, &'static str)> {
    let kind = match name.rsplit('.').next()? {
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    FILES.iter().find(|(own, _)| *own == name).map(|&(_, text)| (kind, text))
}
