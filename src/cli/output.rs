//! Standard output and standard error. Users' text reaches them only through [`Styled`] or JSON.

use std::fmt::{self, Display};
use std::io::{BufWriter, IsTerminal, Stdout, Write};

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use loom_format::text::{count, safe_json, visible};
use loom_format::{Error, Result, Time, Verdict};
use serde::Serialize;

use super::paths;
use super::status::Status;

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const DUE: Style = AnsiColor::Yellow.on_default().bold();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();

/// Text in a style, with its control characters spelled out.
pub(super) struct Styled<'a>(pub(super) Style, pub(super) &'a str);

impl Display for Styled<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.0.render())?;
        formatter.pad(&visible(self.1))?;
        write!(formatter, "{}", self.0.render_reset())
    }
}

/// How a command that acts came out.
#[derive(Clone, Copy)]
pub(super) enum Ending {
    Done,
    /// It waits for the Captain.
    Sabar,
    /// It was refused, and did nothing.
    Void,
}

/// With `--json` it prints the JSON and drops the text, and without it the other way round. A
/// command gives it both, and asks `is_json` only to save work.
pub(super) struct Output {
    stdout: BufWriter<Stdout>,
    has_color: bool,
    pub(super) is_json: bool,
    pub(super) status: Status,
    /// How many more characters of text may be printed, if they are limited.
    room: Option<usize>,
}

impl Output {
    pub(super) fn new(is_json: bool) -> Self {
        let has_color = AutoStream::choice(&std::io::stdout()) != ColorChoice::Never;
        Self {
            stdout: BufWriter::new(std::io::stdout()),
            has_color,
            is_json,
            status: Status::Fine,
            room: None,
        }
    }

    /// From now on, text ends where an agent's harness would cut it.
    pub(super) fn limit(&mut self) {
        self.room = Some(loom_views::fit::MOST_CHARS - 400);
    }

    /// For `writeln!`.
    pub(super) fn write_fmt(&mut self, text: fmt::Arguments<'_>) -> Result<()> {
        if self.is_json || self.room == Some(0) {
            return Ok(());
        }
        let mut text = text.to_string();
        if !self.has_color {
            text = strip_str(&text).to_string();
        }
        self.room = self.room.map(|it| it.saturating_sub(text.chars().count()));
        if self.room == Some(0) {
            text = "… more is left out. Ask for less, or add --all to print everything.\n".into();
        }
        Ok(self.stdout.write_all(text.as_bytes())?)
    }

    pub(super) fn line(&mut self, line: impl Display) -> Result<()> {
        writeln!(self, "{line}")
    }

    /// Bytes that another program will sign, with nothing added unless a terminal shows them.
    pub(super) fn exactly(&mut self, text: &str) -> Result<()> {
        match (self.is_json, std::io::stdout().is_terminal()) {
            (true, _) => Ok(()),
            (false, true) => self.line(Styled(PLAIN, text)),
            (false, false) => Ok(self.stdout.write_all(text.as_bytes())?),
        }
    }

    /// Users' text under a label, one indented line for each of its own.
    pub(super) fn field(&mut self, indent: &str, label: &str, text: &str) -> Result<()> {
        for (number, line) in text.lines().enumerate() {
            let label =
                if number == 0 { label.to_owned() } else { " ".repeat(label.chars().count()) };
            writeln!(self, "{indent}{}{}", Styled(DIM, &label), Styled(PLAIN, line))?;
        }
        Ok(())
    }

    /// A field under a heading.
    pub(super) fn detail(&mut self, label: &str, text: &str) -> Result<()> {
        self.field("  ", label, text)
    }

    pub(super) fn json(&mut self, value: &impl Serialize) -> Result<()> {
        if !self.is_json || !paths::are_mapped() {
            return self.stored_json(value);
        }
        let mut value = serde_json::json!(value);
        paths::show_in(&mut value, false);
        self.always_json(&value)
    }

    /// For what is quoted from the record, whose paths stay as they are stored.
    pub(super) fn stored_json(&mut self, value: &impl Serialize) -> Result<()> {
        if self.is_json { self.always_json(value) } else { Ok(()) }
    }

    pub(super) fn always_json(&mut self, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(value).map_err(std::io::Error::from)?;
        Ok(writeln!(self.stdout, "{}", safe_json(&json))?)
    }

    /// The one line with which a command that acts ends: `Done`, `SABAR` or `VOID`, and what happened.
    pub(super) fn end(&mut self, ending: Ending, what: &str) -> Result<()> {
        let word = match ending {
            Ending::Done => Styled(GOOD, "Done"),
            Ending::Sabar => Styled(DUE, "SABAR"),
            Ending::Void => Styled(BAD, "VOID"),
        };
        writeln!(self, "{word}: {}", Styled(PLAIN, what))
    }

    /// A remark for a person that is no result, such as what to do next.
    pub(super) fn remark(&mut self, text: &str) -> Result<()> {
        if !self.is_json {
            self.flush()?;
            let _ = writeln!(anstream::stderr(), "{}", Styled(PLAIN, text));
        }
        Ok(())
    }

    /// JSON has its warnings among its keys.
    pub(super) fn warn(&mut self, text: &str) -> Result<()> {
        self.remark(&format!("warning: {text}"))
    }

    /// A remark that only someone who is watching needs. Hooks and scripts stay quiet.
    pub(super) fn reassure(&mut self, text: &str) -> Result<()> {
        if std::io::stderr().is_terminal() { self.remark(text) } else { Ok(()) }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        Ok(self.stdout.flush()?)
    }
}

pub(super) fn failure(error: &Error) {
    let (message, help) = (Styled(BOLD, &error.message), Styled(PLAIN, &error.help));
    let (failed, advice) = (Styled(BAD, "error"), Styled(BOLD, "help"));
    let _ = writeln!(anstream::stderr(), "{failed}: {message}\n  {advice}: {help}");
}

/// A verdict in plain words.
pub(super) fn plainly(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Void => "stopped (VOID)",
        Verdict::Hold => "held (888_HOLD)",
        Verdict::Partial => "approved with conditions (PARTIAL)",
        _ => "approved (SEAL)",
    }
}

/// How long ago, in the largest unit that says something.
pub(super) fn age(time: Time) -> String {
    match (loom_app::now() - time.to_utc()).num_minutes().max(0) as usize {
        0 => "just now".to_owned(),
        minutes @ ..120 => count(minutes, "minute") + " ago",
        minutes @ ..2880 => count(minutes / 60, "hour") + " ago",
        minutes => count(minutes / 1440, "day") + " ago",
    }
}
