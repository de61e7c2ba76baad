//! The fenced block of YAML at the top of a Markdown or text file.

use super::TextError;

pub const MOST_BYTES: usize = 64 << 10;

pub struct Fenced<'a> {
    pub yaml: &'a str,
    /// The line of the file, counted from 1, on which `yaml` starts.
    pub first_line: usize,
    pub body: &'a str,
}

pub fn too_large(line: usize) -> TextError {
    let help = "end the frontmatter with `---`, and move long text to the body or an attachment";
    TextError::new(Some(line), "more than 64 KiB of frontmatter", help).past_limit()
}

/// Splits decoded text at its fences. `None` means that it has no frontmatter.
pub fn split(text: &str) -> Result<Option<Fenced<'_>>, TextError> {
    let mut lines = text.split_inclusive('\n');
    let (mut start, mut opening) = (0, 0);
    loop {
        let Some(line) = lines.next() else { return Ok(None) };
        start += line.len();
        opening += 1;
        match line.trim().trim_start_matches('\u{feff}') {
            "" => {}
            "---" => break,
            _ => return Ok(None),
        }
    }
    let mut end = start;
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            let body = &text[end + line.len()..];
            return Ok(Some(Fenced { yaml: &text[start..end], first_line: opening + 1, body }));
        }
        end += line.len();
        if end - start > MOST_BYTES {
            return Err(too_large(opening));
        }
    }
    let help = "add a line of `---` after the last key";
    Err(TextError::new(Some(opening), "the frontmatter has no closing fence", help))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fences_are_whole_lines() {
        let fenced = split("\n \n--- \na: x --- y\nb: |\n  ---\n...\nbody").unwrap().unwrap();
        assert_eq!(fenced.yaml, "a: x --- y\nb: |\n  ---\n");
        assert_eq!((fenced.first_line, fenced.body), (4, "body"));
        assert!(split("title\n---\na: b\n---\n").unwrap().is_none());
    }

    #[test]
    fn the_limit_is_exact() {
        let of_size = |bytes: usize| format!("---\n{}\n---\n", "x".repeat(bytes - 1));
        assert!(split(&of_size(MOST_BYTES)).is_ok());
        assert!(split(&of_size(MOST_BYTES + 1)).is_err_and(|error| error.too_large));
    }
}
