//! Adding a block to someone's YAML file, and taking it out again, with every other line left as it is.

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

/// Where the lines that belong to the one at `head` end. A list may stand as deep as its key.
fn end_of(lines: &[String], head: usize) -> usize {
    let is_key = !lines[head].trim_start().starts_with('-');
    let belongs = |line: &String| {
        indent(line) > indent(&lines[head])
            || (is_key
                && indent(line) == indent(&lines[head])
                && line.trim_start().starts_with("- "))
    };
    let own = lines
        .iter()
        .enumerate()
        .skip(head + 1)
        .filter(|it| !is_blank(it.1))
        .take_while(|it| belongs(it.1));
    own.last().map_or(head, |it| it.0) + 1
}

fn joined(lines: &[String], like: &str) -> String {
    let end = if like.contains("\r\n") { "\r\n" } else { "\n" };
    lines.iter().flat_map(|line| [line, end]).collect()
}

/// The text with a block as the last thing under these nested keys, which are added if need be.
pub(super) fn with_block(text: &str, keys: &[&str], block: &str) -> String {
    let mut lines = Vec::from_iter(text.lines().map(String::from));
    let (mut within, mut depth) = (0..lines.len(), 0);
    for key in keys {
        let is_it = |&at: &usize| {
            indent(&lines[at]) == depth
                && lines[at]
                    .split(':')
                    .next()
                    .map(|it| it.trim_matches([' ', '"', '\'', '\u{feff}']))
                    == Some(key)
        };
        let head = within.clone().find(is_it).unwrap_or_else(|| {
            lines.insert(within.end, format!("{:depth$}{key}:", ""));
            within.end
        });
        lines[head] = lines[head].replace(": []", ":").replace(": {}", ":");
        within = head + 1..end_of(&lines, head);
        depth = lines[within.clone()]
            .iter()
            .find(|it| !is_blank(it))
            .map_or(depth + 2, |it| indent(it));
    }
    lines.splice(within.end..within.end, block.lines().map(|line| format!("{:depth$}{line}", "")));
    joined(&lines, text)
}

/// The text without each block that starts with this line, and without those of `keys` that it leaves empty.
pub(super) fn without_block(text: &str, keys: &[&str], first: &str) -> String {
    let mut lines = Vec::from_iter(text.lines().map(String::from));
    while let Some(mut at) = lines.iter().position(|line| line.trim() == first) {
        lines.drain(at..end_of(&lines, at));
        while at > 0
            && keys.iter().any(|key| lines[at - 1].trim() == format!("{key}:"))
            && end_of(&lines, at - 1) == at
        {
            at -= 1;
            lines.remove(at);
        }
    }
    joined(&lines, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_goes_in_at_its_neighbours_depth_and_comes_out_again() {
        for (before, after) in [
            ("", "a:\n  b:\n    - new\n"),
            ("z: 1\r\n", "z: 1\r\na:\r\n  b:\r\n    - new\r\n"),
            ("a:\n    c: 1\n\n# z\nz: 1\n", "a:\n    c: 1\n    b:\n      - new\n\n# z\nz: 1\n"),
            (
                "a:\n  b:\n  - old: 1\n    x: 2\n  c: 1\n",
                "a:\n  b:\n  - old: 1\n    x: 2\n  - new\n  c: 1\n",
            ),
        ] {
            assert_eq!(with_block(before, &["a", "b"], "- new"), after);
            assert_eq!(without_block(after, &["a", "b"], "- new"), before);
        }
    }
}
